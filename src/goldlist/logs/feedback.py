"""Reads users' verdicts on replies: thumbs, stars and words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from goldlist.logs.event import LogEvent
from goldlist.logs.payloads import number, score
from goldlist.tables.columns import as_flag, as_text, at, key
from goldlist.tables.names import NAMES

_FEEDBACK_NAMES = {key(name) for name in (*NAMES["feedback"], "user_score", "user_rating", "helpful")}
_STARS = re.compile("rating|star|评分", re.IGNORECASE)
_GOOD = {"up", "thumbsup", "like", "liked", "positive", "good", "helpful", "👍"}
_GOOD |= {"赞", "点赞", "满意", "有用", "好评"}
_BAD = {"down", "thumbsdown", "dislike", "disliked", "negative", "bad", "unhelpful", "nothelpful", "👎"}
_BAD |= {"踩", "点踩", "不满意", "没用", "无用", "差评"}


def add_scores(event: LogEvent, named: dict[str, Any]) -> None:
    """A score with a name such as `user_feedback` is the user's own verdict."""
    for name, value in named.items():
        if key(name) in _FEEDBACK_NAMES:
            add_feedback(event, name, value)
            event.comment = event.comment or as_text(at(value, "comment"))
        elif (given := number(value)) is not None:
            event.scores[name] = given


def add_feedback(event: LogEvent, name: str, value: Any) -> None:
    """A 1 is a thumbs-up, or one star of five under a name such as `rating`, until `Scales` knows better."""
    value = score(value)
    if isinstance(value, bool) or (given := number(value)) is None:
        word = key(as_text(value) or "").rstrip(".!。")
        flag = True if word in _GOOD else False if word in _BAD else as_flag(value)
        event.feedback, event.vote = None if flag is None else float(flag), None
    else:
        stars = given > 1 or (given == 1 and _STARS.search(name))
        event.feedback, event.vote = min((given - 1) / 4, 1.0) if stars else max(given, 0.0), (name, given)


class Scales:
    """A 1 is the best of thumbs or the worst of stars, and a 0 a thumbs-down or no vote.

    The other values under the same name tell which, and whether stars are out of five or ten.
    """

    def __init__(self) -> None:
        self._ranges: dict[str, tuple[float, float]] = {}
        self._over_five: dict[str, set[int]] = defaultdict(set)

    def settle(self, events: Sequence[LogEvent]) -> None:
        votes = [(event, *event.vote) for event in events if event.vote]
        for _, name, given in votes:
            low, high = self._ranges.get(name, (given, given))
            self._ranges[name] = min(low, given), max(high, given)
            if 5 < given <= 10:
                self._over_five[name].add(int(given))
        for event, name, given in votes:
            low, high = self._ranges[name]
            # Some logs write 1 for a thumbs-up and 2 for a thumbs-down, so a 2 proves nothing.
            if given == 1 and (high > 2 or low < high == 1):
                event.feedback = float(high == 1)
            elif given == 0 and (low < 0 or high > 1):
                event.feedback = None
            elif given > 1 and len(self._over_five[name]) > 1:  # One such value may be a code for no vote.
                event.feedback = min((given - 1) / 9, 1.0)
