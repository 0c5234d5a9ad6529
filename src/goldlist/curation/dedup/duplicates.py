"""Decides which texts stay. Each that goes was verified against the very one that stays."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from goldlist import progress
from goldlist.config.dedup import DedupSettings
from goldlist.curation.dedup.agreement import Details, relate
from goldlist.curation.dedup.question import same_text, split
from goldlist.parallel import connected, spread
from goldlist.text import language

R = TypeVar("R")

_NO_DETAILS = Details()
_MAX_WORDS = 300
_CHUNK = 10_000
_MAX_VARIANTS = 50


class Duplicate(NamedTuple):
    of: int
    """The position of the earlier text."""
    similarity: float
    conflict: bool = False
    """The question is the same, but the expected responses are not."""


def find_duplicates(
    texts: Sequence[str],
    settings: DedupSettings,
    *,
    details: Sequence[Details] | None = None,
    cache: Path | None = None,
) -> list[Duplicate | None]:
    """For each text, the earlier one that it repeats, or None. A text with a conflict is kept."""
    return Search(texts, settings, details=details, cache=cache).run()


class Search:
    """One search for duplicates.

    The first `settled` texts are kept unchecked. With `only_settled`, the rest are compared with those
    and not with each other. `keep_conflicts` says whether a conflicting text stays, for later ones to match.
    """

    def __init__(
        self,
        texts: Sequence[str],
        settings: DedupSettings,
        *,
        details: Sequence[Details] | None = None,
        cache: Path | None = None,
        settled: int = 0,
        only_settled: bool = False,
        keep_conflicts: bool = True,
    ) -> None:
        self._texts, self._settings, self._cache = texts, settings, cache
        self._details = details or [_NO_DETAILS] * len(texts)
        self._settled, self._only_settled, self._keep_conflicts = settled, only_settled, keep_conflicts
        self._repeats: dict[int, list[int]] = {}
        """Rows with the same text, under the first of them. That row stands for them all in the search."""
        self._first_of: dict[int, int] = {}
        self._verified: dict[int, dict[int, float]] = defaultdict(dict)
        self.thorough = True
        """False when there were too many texts for the model to check their pairs."""
        self.other_languages = 0
        """Texts that were only checked for repeats, since the checks do not know their language."""

    def run(self) -> list[Duplicate | None]:
        originals = self._group_repeats()
        found: list[Duplicate | None] = [None] * len(self._texts)
        new = sum(row >= self._settled for row in originals)
        self.thorough = new <= self._settings.thorough_up_to or self._settings.match == "text"
        by_language = defaultdict(list)
        if self._settings.match == "meaning" and new:
            for row, code in self._each(language, originals):
                by_language[code].append(row)
        for code, rows in by_language.items():
            self._verify_paraphrases(code, rows)
        for row, duplicate in self._decide([*self._repeats, *self._verified]).items():
            found[row] = duplicate
        return found

    def _each(self, function: Callable[[str], R], rows: list[int]) -> Iterator[tuple[int, R]]:
        return zip(rows, spread(function, (self._texts[row] for row in rows), together=_CHUNK), strict=True)

    def _group_repeats(self) -> list[int]:
        first_rows: dict[Hashable, int] = {}
        for row, (text, details) in enumerate(zip(self._texts, self._details, strict=True)):
            key = (same_text(text), details.history) if details.history else same_text(text)
            if (first := first_rows.setdefault(key, row)) != row:
                self._repeats.setdefault(first, [first]).append(row)
                self._first_of[row] = first
        return list(first_rows.values())

    def _verify_paraphrases(self, code: str, rows: list[int]) -> None:
        """In rounds: each row that still stays is tried against its next neighbour."""
        from goldlist.curation.dedup.verify import MODELS, verify

        if code not in MODELS:
            self.other_languages += len(rows)
            return
        nearest = self._neighbours(MODELS[code], rows)
        tried: set[tuple[int, int]] = set()
        # Workers write nothing, and SQLite is not safe on a shared disk.
        check = partial(verify, code, thorough=self.thorough, cache=None if connected() else self._cache)
        with progress.task("Comparing questions") as advance:
            while pairs := list(self._next_pairs(nearest, tried)):
                tried.update(pairs)
                chunks = [pairs[start : start + _CHUNK] for start in range(0, len(pairs), _CHUNK)]
                texts = ([(self._texts[one], self._texts[other]) for one, other in chunk] for chunk in chunks)
                for chunk, alike in zip(chunks, spread(check, texts), strict=True):
                    for n, similarity in alike.items():
                        if similarity >= self._settings.min_similarity:
                            self._verified[chunk[n][0]][chunk[n][1]] = similarity
                    advance(len(chunk))

    def _neighbours(self, model: str, rows: list[int]) -> dict[int, list[int]]:
        from goldlist.curation.dedup.candidates import NARROW, WIDE, neighbours

        with progress.task("Finding similar questions"):
            words = dict(self._each(split, rows))
            rows = [row for row in rows if 0 < len(words[row]) <= _MAX_WORDS]
            first = sum(row < self._settled for row in rows)
            if len(rows) < 2 or first == len(rows):
                return {}
            histories = [self._details[row].history for row in rows]
            reach = WIDE if self.thorough else NARROW
            before = first if self._only_settled else None
            found = neighbours(model, [words[row] for row in rows], histories, reach, first, before)
        return {rows[row]: [rows[other] for other in others] for row, others in found.items()}

    def _next_pairs(
        self, nearest: dict[int, list[int]], tried: set[tuple[int, int]]
    ) -> Iterator[tuple[int, int]]:
        """A neighbour that was removed gives way to the row that stayed for it."""
        fates = self._decide([row for row in nearest if row in self._verified])
        keepers = {
            row: self._first_of.get(fate.of, fate.of) for row, fate in fates.items() if not fate.conflict
        }
        for row, others in nearest.items():
            if row not in keepers:
                for other in others:
                    if (pair := (row, keepers.get(other, other))) not in tried:
                        yield pair
                        break

    def _decide(self, originals: list[int]) -> dict[int, Duplicate]:
        """Go through these texts' rows in order, matching each with those that have stayed."""
        involved = {*originals, *(other for row in originals for other in self._verified.get(row, ()))}
        rows = sorted((row, first) for first in involved for row in self._repeats.get(first, (first,)))
        kept: dict[int, dict[Details, int]] = defaultdict(dict)
        fates = {}
        for row, first in rows:
            if row >= self._settled and (fate := self._match(row, first, kept)):
                fates[row] = fate
                if not (fate.conflict and self._keep_conflicts):
                    continue
            if row < self._settled or not self._only_settled:
                kept[first].setdefault(self._details[row], row)
        return fates

    def _match(self, row: int, first: int, kept: dict[int, dict[Details, int]]) -> Duplicate | None:
        details, conflict = self._details[row], None
        for text, similarity in [(first, 1.0), *self._verified.get(first, {}).items()]:
            variants = kept.get(text, {})
            if details in variants:
                return Duplicate(variants[details], similarity)
            for (theirs, other), _ in zip(variants.items(), range(_MAX_VARIANTS), strict=False):
                relation = relate(details, theirs, same_text=text == first)
                if relation == "same":
                    return Duplicate(other, similarity)
                if relation == "conflict":
                    conflict = conflict or Duplicate(other, similarity, conflict=True)
        return conflict
