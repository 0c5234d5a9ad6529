"""Real users' questions, which set the style of synthetic ones and show how much easier those are."""

import random
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from goldlist.records.case import Case
from goldlist.text import language
from goldlist.workflows.session import Session

_READ = 200
_EXAMPLES = 12
_LONGEST_EXAMPLE = 240

_read_in: WeakKeyDictionary[Session, list[str]] = WeakKeyDictionary()


def real_queries(session: Session, pool: Sequence[Case]) -> list[str]:
    """A sample of the log's questions, or else the pool's logged ones.

    Names may still be in them: redact what is sent or stored.
    """
    if not session.config.logs.files:
        return _logged(pool)
    if session not in _read_in:
        _read_in[session] = _from_log(session)
    return _read_in[session]


def _from_log(session: Session) -> list[str]:
    from goldlist.logs.events import log_files
    from goldlist.logs.traffic import read_traffic

    logs = session.config.logs
    files = log_files(logs.files, session.workspace.root, session.workspace)
    traffic = read_traffic(files, logs, session.redactor, limit=_READ, names=False)
    return [asked.text for asked in traffic.questions if not asked.history]


def style_examples(session: Session, pool: Sequence[Case]) -> list[str]:
    """A few short queries in the languages being written, redacted: the pool's, or else the log's."""
    settings = session.config.synthesis
    languages = set(settings.languages) or session.corpus.languages

    def choose(queries: Sequence[str]) -> list[str]:
        usable = [text for text in queries if len(text) <= _LONGEST_EXAMPLE and language(text) in languages]
        return random.Random(session.config.seed).sample(usable, min(len(usable), _EXAMPLES))

    chosen = choose(_logged(pool))
    if len(chosen) < _EXAMPLES and session.config.logs.files:
        return session.redactor.redact(choose(real_queries(session, pool)))
    return chosen


def _logged(pool: Sequence[Case]) -> list[str]:
    """These were redacted on their way into the pool."""
    return [case.question for case in pool if case.source == "log" and not case.history]
