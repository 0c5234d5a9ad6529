"""Redacts a reply before it is stored or judged, in a way that leaves its scores alone.

A judge only compares texts. So within one case each value gets its own stand-in, the same in the answer, the
passages and the tool calls, and a value that the case itself holds stays as it is.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Any

from goldlist.config.logs import LogSettings
from goldlist.logs.redaction import Redactor
from goldlist.logs.redaction.finding import plain_width
from goldlist.logs.redaction.known import Known
from goldlist.logs.redaction.stand_ins import identity, stand_in
from goldlist.records.case import Case
from goldlist.records.run import Reply
from goldlist.text import fold
from goldlist.text.containment import Containment
from goldlist.text.safety import strings_in
from goldlist.text.segments import without_accents

_REFERENCE_TEXTS = {"answer", "alternatives", "criteria"}
_CASE_TEXTS = {"question", "history", "tool_calls", *_REFERENCE_TEXTS}
_NAME_WORD = re.compile(r"[A-Za-zÀ-ɏ]{2,}")

Value = tuple[str, str]
"""What was found, as it is spelled, and its kind."""


class Masker:
    """Text that stands word for word in `documents` is public, and is not searched."""

    def __init__(self, redactor: Redactor, documents: Sequence[str] = (), *, names: bool) -> None:
        self._redactor, self._documents, self._names = redactor, Containment(documents), names
        self._values_in = lru_cache(maxsize=4096)(self._search)

    def reply(self, case: Case, reply: Reply) -> Reply:
        """For a case of the list, which is stored as it is."""
        own = [*strings_in(case.model_dump(include=_CASE_TEXTS)), *(span.quote for span in case.evidence)]
        data = reply.model_dump()
        return Reply.model_validate(self.replaced(data, _foreign(self.values(data), own)))

    def values(self, data: Any) -> list[Value]:
        return [value for text in strings_in(data) for value in self._values_in(text)]

    def replaced(self, data: Any, values: Iterable[Value]) -> Any:
        if not (stand_ins := self._stand_ins(values)):
            return data
        pattern = re.compile("|".join(map(_whole, sorted(stand_ins, key=len, reverse=True))))
        return _rewritten(data, lambda text: pattern.sub(lambda match: stand_ins[match[0]], text))

    def _search(self, text: str) -> list[Value]:
        if self._documents.holds(text):
            return []
        [found] = self._redactor.find([text], self._names)
        found += [] if self._names else self._redactor.announced_names(text)
        return [(text[start:end], kind) for start, end, kind in found]

    def _stand_ins(self, found: Iterable[Value]) -> dict[str, str]:
        """By spelling. Latin names go word by word, so a surname alone still means the same person."""
        by_identity: dict[str, str] = {}
        by_spelling = {}
        for whole, kind in found:
            parts = _NAME_WORD.findall(whole) if kind == "name" else []
            for value in parts or [whole]:
                plain = plain_width(value)
                if (same := identity(plain, kind)) not in by_identity:
                    taken = by_identity.values()
                    if parts:
                        fake = f"Person{ascii_uppercase[len(taken) % 26]}"
                    elif kind == "custom":
                        (fake,) = self._redactor.redact([value], names=False)
                        fake = "[redacted]" if fake == value else fake
                    else:
                        fake = stand_in(plain, kind, taken)
                    by_identity[same] = f"{fake}{len(taken)}" if fake in taken else fake
                by_spelling[value] = by_identity[same]
        return by_spelling


class RowMasker:
    """For a case that came with its reply, and may be as personal.

    Identifiers, and names given as someone's own, go wherever they stand. Other names go unless the
    reference or `documents` hold them.
    """

    def __init__(self, settings: LogSettings, documents: Sequence[str]) -> None:
        self._patterns = Masker(Redactor(settings), names=False)
        self._people = Masker(Redactor(settings, documents), documents, names=True)

    def both(self, case: Case, reply: Reply) -> tuple[Case, Reply]:
        data = [case.model_dump(include=_CASE_TEXTS), reply.model_dump()]
        said = [case.model_dump(include=_CASE_TEXTS - _REFERENCE_TEXTS), data[1]]
        reference = list(strings_in(case.model_dump(include=_REFERENCE_TEXTS)))
        values = [*self._patterns.values(data), *_foreign(self._people.values(said), reference)]
        fields, replied = self._patterns.replaced(data, values)
        return Case.model_validate(case.model_dump() | fields), Reply.model_validate(replied)


def _foreign(values: Sequence[Value], own: Sequence[str]) -> list[Value]:
    """Those that the texts lack in any form: a stand-in for their own name would fail a right reply."""
    if not values:
        return []
    known, folded = Known(own), [_bare(text) for text in own]
    proper = {_bare(word) for text in own for word in _NAME_WORD.findall(text) if not word.islower()}

    def is_named(name: str) -> bool:
        bare = _bare(name)
        parts = _NAME_WORD.findall(bare)
        return not proper.isdisjoint(parts) or any(
            text in parts or re.search(_whole(bare), text) for text in folded
        )

    return [
        (value, kind)
        for value, kind in values
        if not (known.holds(value, kind) or (kind == "name" and is_named(value)))
    ]


def _bare(text: str) -> str:
    return without_accents(fold(text)).rstrip(".")


def _whole(value: str) -> str:
    """A word of a name must not match inside a longer word."""
    return rf"(?<![A-Za-z]){value}(?![A-Za-z])" if _NAME_WORD.fullmatch(value) else re.escape(value)


def _rewritten(data: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {key: _rewritten(item, rewrite) for key, item in data.items()}
    if isinstance(data, list):
        return [_rewritten(item, rewrite) for item in data]
    return rewrite(data) if isinstance(data, str) else data
