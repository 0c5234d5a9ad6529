"""Redacts a reply before it is stored or judged, in a way that leaves its scores alone.

A judge only compares texts. So within one case each value gets its own stand-in, the same in the answer, the
passages and the tool calls, and a value that the case itself holds stays as it is.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Any, NamedTuple, TypeVar

from goldlist.logs.redaction import Redactor
from goldlist.logs.redaction.echoes import NAME_WORD, as_whole, replacer
from goldlist.logs.redaction.finding import plain_width
from goldlist.logs.redaction.known import Known
from goldlist.logs.redaction.stand_ins import identity, stand_in
from goldlist.records.case import Case
from goldlist.records.run import Reply
from goldlist.text import fold
from goldlist.text.containment import Containment
from goldlist.text.safety import strings_in
from goldlist.text.segments import without_accents

T = TypeVar("T")

_REFERENCE_TEXTS = {"answer", "alternatives", "criteria"}
_CASE_TEXTS = {"question", "history", "tool_calls", *_REFERENCE_TEXTS}


class _Value(NamedTuple):
    spelling: str
    kind: str
    private: bool


class Masker:
    """Text that stands word for word in `documents` is public, and is not searched."""

    def __init__(self, redactor: Redactor, documents: Sequence[str] = (), *, names: bool = True) -> None:
        self._redactor, self._documents, self._names = redactor, Containment(documents), names
        self.values_in = lru_cache(maxsize=4096)(self._search)

    def reply(self, case: Case, reply: Reply) -> Reply:
        """For a case of the list, which is stored as it is."""
        own = [*_texts(case.model_dump(include=_CASE_TEXTS)), *(span.quote for span in case.evidence)]
        data = reply.model_dump()
        return Reply.model_validate(self._replaced(data, _foreign(self._values(data), own)))

    def row(self, case: Case, reply: Reply) -> tuple[Case, Reply]:
        """For a case that came with its reply, and may be as personal.

        Only a name that the reference holds stays, unless it is given as someone's own.
        """
        data = [case.model_dump(include=_CASE_TEXTS), reply.model_dump()]
        values = self._values(data)
        reference = list(strings_in(case.model_dump(include=_REFERENCE_TEXTS)))
        mentioned = [value for value in values if value.kind == "name" and not value.private]
        kept = set(mentioned).difference(_foreign(mentioned, reference))
        if not (values := [value for value in values if value not in kept]):
            return case, reply
        fields, replied = self._replaced(data, values)
        return Case.model_validate(case.model_dump() | fields), Reply.model_validate(replied)

    def everything(self, data: T, before: list[str]) -> T:
        """For the texts of one exchange, in a JSON value. What was found `before` it goes too."""
        return self._replaced(data, self._values([before, data]))

    def _values(self, data: Any) -> list[_Value]:
        return [value for text in (*_texts(data), *_arguments(data)) for value in self.values_in(text)]

    def _search(self, text: str) -> list[_Value]:
        if self._documents.holds(text):
            return []
        [found] = self._redactor.find([text], self._names)
        return [_Value(text[start:end], kind, private) for start, end, kind, private in found]

    def _replaced(self, data: T, values: Iterable[_Value]) -> T:
        if not (stand_ins := self._stand_ins(values)):
            return data
        rewritten: T = _rewritten(data, replacer(stand_ins))
        return rewritten

    def _stand_ins(self, found: Iterable[_Value]) -> dict[str, str]:
        """By spelling. Latin names go word by word, so a surname alone still means the same person."""
        by_identity: dict[str, str] = {}
        by_spelling = {}
        for whole, kind, _ in found:
            parts = NAME_WORD.findall(whole) if kind == "name" else []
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
            if len(parts) > 1:  # One word in another letter case may be an ordinary one; several are not.
                fake = NAME_WORD.sub(lambda word: by_spelling[word[0]], whole)
                by_spelling.update(dict.fromkeys((whole.lower(), whole.upper(), whole.title()), fake))
        return by_spelling


def _foreign(values: Sequence[_Value], own: Sequence[str]) -> list[_Value]:
    """Those that the texts lack in any form: a stand-in for their own name would fail a right reply."""
    if not values:
        return []
    known, folded = Known(own), [_bare(text) for text in own]
    proper = {_bare(word) for text in own for word in NAME_WORD.findall(text) if not word.islower()}

    def is_named(name: str) -> bool:
        bare = _bare(name)
        parts = NAME_WORD.findall(bare)
        return not proper.isdisjoint(parts) or any(
            text in parts or re.search(as_whole(bare), text) for text in folded
        )

    return [
        value
        for value in values
        if not (
            known.holds(value.spelling, value.kind) or (value.kind == "name" and is_named(value.spelling))
        )
    ]


def _bare(text: str) -> str:
    return without_accents(fold(text)).rstrip(".")


def _texts(data: Any) -> Iterator[str]:
    """Whole numbers too: a tool may take a phone or card number as one."""
    return strings_in(json.loads(json.dumps(data, default=str), parse_int=str))


def _arguments(data: Any, in_call: bool = False) -> Iterator[str]:
    """Each argument of a tool after its name, which may be all that says what a number is."""
    for name, item in data.items() if isinstance(data, dict) else (("", item) for item in data):
        if isinstance(item, dict | list):
            yield from _arguments(item, in_call or name == "arguments")
        elif in_call and type(item) in (str, int):
            yield f"{name}: {item}"


def _rewritten(data: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {key: _rewritten(item, rewrite) for key, item in data.items()}
    if isinstance(data, list):
        return [_rewritten(item, rewrite) for item in data]
    if type(data) in (str, int) and (text := rewrite(str(data))) != str(data):
        return text
    return data
