"""Finds the sentences that took the place of a quote."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from goldlist.corpus.quotes import Range, indexed
from goldlist.text import sentences, wording


class Rewrite(NamedTuple):
    place: Range
    likeness: float
    """From 0 to 1: the words that the old and the new text have in common, in order."""


class _Sentence(NamedTuple):
    start: int
    end: int
    words: list[str]


def closest(quote: str, text: str, near: int, other_than: Range | None = None) -> Rewrite | None:
    """The run of whole sentences most like the quote. Of equals, the nearest to the offset `near`."""
    wanted = wording(quote).split()
    found = (
        Rewrite((start, end), _likeness(wanted, words, alone))
        for start, end, words, alone in _runs(_sentences(text), set(wanted), len(wanted))
        if not (other_than and start < other_than[1] and other_than[0] < end)
    )
    return max(found, key=lambda rewrite: (rewrite.likeness, -abs(rewrite.place[0] - near)), default=None)


def _likeness(old: list[str], new: list[str], alone: bool) -> float:
    """A quote may be a part of its sentence, so the rest of a single sentence weighs less."""
    both = Indel.normalized_similarity(old, new)
    return max(both, (2 * LCSseq.similarity(old, new) / len(old) + both) / 3) if alone else both


def _runs(parts: list[_Sentence], wanted: set[str], size: int) -> Iterator[tuple[int, int, list[str], bool]]:
    for at, first in enumerate(parts):
        if wanted.isdisjoint(first.words):
            continue
        words: list[str] = []
        for last in parts[at : at + size]:
            words = words + last.words
            yield first.start, last.end, words, last is first
            if len(words) > 1.5 * size:
                break


@lru_cache(maxsize=64)
def _sentences(text: str) -> list[_Sentence]:
    found = indexed(text).tokens
    parts, at = [], 0
    for start, end in sentences(text):
        first = at
        while at < len(found) and found[at].start < end:
            at += 1
        if at > first:
            parts.append(_Sentence(start, end, [token.word for token in found[first:at]]))
    return parts
