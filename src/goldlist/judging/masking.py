"""Redacts a reply before it is stored or judged, in a way that leaves its scores alone.

A judge only compares texts. So within one case each value gets its own stand-in, the same in the answer, the
passages and the tool calls, and a value that the case itself holds stays as it is.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Any

from goldlist.logs.redaction import Redactor
from goldlist.logs.redaction.finding import plain_width
from goldlist.logs.redaction.known import Known
from goldlist.logs.redaction.stand_ins import identity, stand_in
from goldlist.records.case import Case
from goldlist.records.run import Reply
from goldlist.text.containment import Containment
from goldlist.text.safety import strings_in

_CASE_TEXTS = {"question", "answer", "alternatives", "criteria", "history", "tool_calls"}
_NAME_WORD = re.compile(r"[A-Za-zÀ-ɏ]{2,}")


class Masker:
    """Text that stands word for word in `documents` is public, and is not searched."""

    def __init__(self, redactor: Redactor, documents: Sequence[str] = (), *, names: bool) -> None:
        self._redactor, self._documents, self._names = redactor, Containment(documents), names
        self._values_in = lru_cache(maxsize=4096)(self._search)

    def reply(self, case: Case, reply: Reply) -> Reply:
        """For a case of the list, which is stored as it is."""
        own = [*strings_in(case.model_dump(include=_CASE_TEXTS)), *(span.quote for span in case.evidence)]
        known, words = (
            Known(own),
            {word for text in own for word in _NAME_WORD.findall(text) if word.istitle()},
        )

        def is_own(value: str, kind: str) -> bool:
            return known.holds(value, kind) or (
                kind == "name" and not words.isdisjoint(_NAME_WORD.findall(value))
            )

        return Reply.model_validate(self._masked(reply.model_dump(), is_own))

    def both(self, case: Case, reply: Reply) -> tuple[Case, Reply]:
        """For a case that came with its reply, and may be as personal."""
        fields, replied = self._masked(
            [case.model_dump(include=_CASE_TEXTS), reply.model_dump()], lambda *_: False
        )
        return Case.model_validate(case.model_dump() | fields), Reply.model_validate(replied)

    def _masked(self, data: Any, is_own: Callable[[str, str], bool]) -> Any:
        found = (pair for text in strings_in(data) for pair in self._values_in(text))
        if not (stand_ins := self._stand_ins(pair for pair in found if not is_own(*pair))):
            return data
        pattern = re.compile("|".join(map(_whole, sorted(stand_ins, key=len, reverse=True))))
        return _rewritten(data, lambda text: pattern.sub(lambda match: stand_ins[match[0]], text))

    def _search(self, text: str) -> list[tuple[str, str]]:
        if self._documents.holds(text):
            return []
        [found] = self._redactor.find([text], self._names)
        found += [] if self._names else self._redactor.announced_names(text)
        return [(text[start:end], kind) for start, end, kind in found]

    def _stand_ins(self, found: Iterable[tuple[str, str]]) -> dict[str, str]:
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


def _whole(value: str) -> str:
    """A word of a name must not match inside a longer word."""
    return rf"(?<![A-Za-z]){value}(?![A-Za-z])" if _NAME_WORD.fullmatch(value) else re.escape(value)


def _rewritten(data: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {key: _rewritten(item, rewrite) for key, item in data.items()}
    if isinstance(data, list):
        return [_rewritten(item, rewrite) for item in data]
    return rewrite(data) if isinstance(data, str) else data
