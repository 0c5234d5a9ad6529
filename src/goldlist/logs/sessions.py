"""Joins the rows of a conversation."""

from collections import OrderedDict
from collections.abc import Iterator

from goldlist.logs.event import LogEvent
from goldlist.logs.queries import classify
from goldlist.records.case import Turn

HISTORY_TURNS = 4
_OPEN_SESSIONS = 20_000


class Sessions:
    """Remembers the last questions of the sessions that spoke most recently."""

    def __init__(self) -> None:
        self._open: OrderedDict[str, list[LogEvent]] = OrderedDict()

    def link(self, events: list[LogEvent]) -> None:
        """Give follow-ups the turns before them. Times decide the order: exports often run backwards."""
        linked = [event for event in events if event.session or not event.count]
        if any(event.session is None for event in linked):  # one message a row, and no session column
            linked = events
        if all(event.time for event in linked):
            linked = sorted(linked, key=lambda event: event.time or 0)
        for event in linked:
            earlier = self._open.pop(event.session or "", [])
            if earlier and event.time and earlier[-1].time and earlier[-1].time > event.time:
                earlier = []
            if not event.count:
                if earlier and event.answer:
                    _answer(earlier[-1], event)
            elif not (query := classify(event.question)).dropped:
                if query.follow_up and earlier and event.session and not event.history:
                    event.history = [turn for before in earlier for turn in _turns(before)]
                earlier = [*earlier[1 - HISTORY_TURNS // 2 :], event]
            self._open[event.session or ""] = earlier
            if len(self._open) > _OPEN_SESSIONS:
                self._open.popitem(last=False)


def needed_history(event: LogEvent) -> list[Turn]:
    """A question that stands alone is the same question whatever came before it."""
    return event.history[-HISTORY_TURNS:] if classify(event.question).follow_up else []


def _answer(asked: LogEvent, said: LogEvent) -> None:
    if asked.answer is None:
        asked.answer = said.answer
        asked.feedback = asked.feedback if said.feedback is None else said.feedback
        asked.comment, asked.handoff = said.comment or asked.comment, said.handoff or asked.handoff
        asked.scores |= said.scores


def _turns(event: LogEvent) -> Iterator[Turn]:
    yield Turn(role="user", content=event.question)
    if event.answer:
        yield Turn(role="assistant", content=event.answer)
