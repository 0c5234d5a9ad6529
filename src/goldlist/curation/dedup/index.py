"""A growing set of distinct questions."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from goldlist.config.dedup import DedupSettings
from goldlist.embedding import load_embedder
from goldlist.text import language, words

Relation = Literal["same", "conflict", "different"]
Relate = Callable[[int, int], Relation]


class Duplicate(NamedTuple):
    of: int
    similarity: float
    conflict: bool = False


class TextIndex:
    def __init__(self, settings: DedupSettings, cache: Path | None = None) -> None:
        self._cache = cache
        self._texts: list[str] = []
        self._kept: list[int] = []

    def add(self, texts: Sequence[str]) -> None:
        self._kept += range(len(self._texts), len(self._texts) + len(texts))
        self._texts += texts

    def admit(self, texts: Sequence[str], relate: Relate | None = None) -> list[Duplicate | None]:
        first = len(self._texts)
        self._texts += texts
        languages = [language(text) for text in self._texts]
        vectors = load_embedder("auto", languages, self._cache).encode(self._texts)
        found: list[Duplicate | None] = []
        for row in range(first, len(self._texts)):
            match = None
            for other, similarity in zip(self._kept, vectors[self._kept] @ vectors[row], strict=True):
                if similarity < 0.92 or languages[row] != languages[other]:
                    continue
                numbers = [[w for w in words(self._texts[i]) if w.isdigit()] for i in (row, other)]
                relation = relate(row, other) if relate else "same"
                if numbers[0] == numbers[1] and relation != "different":
                    match = Duplicate(other, min(1.0, float(similarity)), relation == "conflict")
                    break
            found.append(match)
            if not match or match.conflict:
                self._kept.append(row)
        return found


def find_duplicates(
    texts: Sequence[str], settings: DedupSettings, *, cache: Path | None = None
) -> list[Duplicate | None]:
    """For each text, the earlier one that it repeats, or None when it is kept."""
    return TextIndex(settings, cache).admit(texts)
