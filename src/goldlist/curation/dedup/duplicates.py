"""Decides which texts stay. Each that goes was verified against the very one that stays: there are no chains."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from goldlist import progress
from goldlist.config.dedup import DedupSettings
from goldlist.curation.dedup.agreement import Details, relate
from goldlist.curation.dedup.question import same_text, split
from goldlist.text import language

_NO_DETAILS = Details()
_MAX_WORDS = 300
_MAX_ROUNDS = 12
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
        self._verified: dict[int, dict[int, float]] = defaultdict(dict)
        self.unchecked = 0
        """Pairs that were decided by their words alone."""
        self.other_languages = 0
        """Texts that were only checked for repeats, since the checks do not know their language."""

    def run(self) -> list[Duplicate | None]:
        originals = self._group_repeats()
        found: list[Duplicate | None] = [None] * len(self._texts)
        by_language = defaultdict(list)
        if self._settings.match == "meaning" and originals and originals[-1] >= self._settled:
            for row in originals:
                by_language[language(self._texts[row])].append(row)
        for code, rows in by_language.items():
            self._verify_paraphrases(code, rows)
        for row, duplicate in self._decide([*self._repeats, *self._verified]).items():
            found[row] = duplicate
        return found

    def _group_repeats(self) -> list[int]:
        first_rows: dict[Hashable, int] = {}
        for row, (text, details) in enumerate(zip(self._texts, self._details, strict=True)):
            key = (same_text(text), details.history) if details.history else same_text(text)
            if (first := first_rows.setdefault(key, row)) != row:
                self._repeats.setdefault(first, [first]).append(row)
        return list(first_rows.values())

    def _verify_paraphrases(self, code: str, rows: list[int]) -> None:
        from goldlist.curation.dedup.verify import PROFILES, Verifier

        if code not in PROFILES:
            self.other_languages += len(rows)
            return
        budget = self._settings.model_checks * max(100_000, len(self._texts)) // 100_000
        verifier = Verifier(code, budget, self._cache)
        pairs = self._candidates(code, rows)
        tried = set(pairs)
        for _ in range(_MAX_ROUNDS):
            if not pairs:
                break
            texts = [(self._texts[later], self._texts[earlier]) for later, earlier in pairs]
            for position, similarity in verifier.duplicates(texts).items():
                if similarity >= self._settings.min_similarity:
                    later, earlier = pairs[position]
                    self._verified[later][earlier] = similarity
            pairs = sorted(set(self._second_chances(rows)) - tried)
            tried.update(pairs)
        self.unchecked += verifier.unchecked

    def _candidates(self, code: str, rows: list[int]) -> list[tuple[int, int]]:
        from goldlist.curation.dedup.candidates import candidate_pairs
        from goldlist.curation.dedup.verify import PROFILES

        with progress.task("Finding similar questions"):
            words = {row: split(self._texts[row]) for row in rows}
            rows = [row for row in rows if 0 < len(words[row]) <= _MAX_WORDS]
            first = sum(row < self._settled for row in rows)
            if len(rows) < 2 or first == len(rows):
                return []
            histories = [self._details[row].history for row in rows]
            before = first if self._only_settled else None
            pairs = candidate_pairs(PROFILES[code], [words[row] for row in rows], histories, first, before)
        return [(rows[later], rows[earlier]) for later, earlier in pairs]

    def _second_chances(self, rows: list[int]) -> Iterator[tuple[int, int]]:
        """A row whose match was itself removed must be verified against the row that stayed."""
        linked = [row for row in rows if row in self._verified]
        fates = self._decide(linked)
        for row in linked:
            if row not in fates:
                yield from ((row, fates[other].of) for other in self._verified[row] if other in fates)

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
        paraphrases = sorted(self._verified.get(first, {}).items(), key=lambda item: (-item[1], item[0]))
        for text, similarity in [(first, 1.0), *paraphrases]:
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
