"""Deduplicates cases: which one stays, what it inherits, and what a reviewer must settle."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from goldlist.config.dedup import DedupSettings
from goldlist.curation.dedup.agreement import Details
from goldlist.curation.dedup.duplicates import Search, find_duplicates
from goldlist.errors import InputError
from goldlist.records.case import Case, Rejection, Source

PRIORITY: tuple[Source, ...] = ("reflow", "expert", "log", "synthetic")


@dataclass(frozen=True)
class Match:
    case: Case
    """The case that already asks this question."""
    similarity: float
    conflict: bool = False
    """The two expect different responses, so a person must choose."""

    def rejection(self, candidate: Case) -> Rejection:
        """The record of dropping `candidate` in favour of this case."""
        return Rejection(
            reason="conflict" if self.conflict else "duplicate",
            detail=f"similarity {self.similarity:.2f} to: {self.case.question}",
            question=candidate.question,
            answer=candidate.answer,
            type=candidate.type,
            source=candidate.source,
            origin=candidate.provenance.origin,
            duplicate_of=self.case.id,
            model=candidate.provenance.model,
        )


class CaseIndex:
    """The cases that are in, against which candidates are checked. Creating it loads nothing."""

    def __init__(
        self, settings: DedupSettings, cases: Iterable[Case] = (), *, cache: Path | None = None
    ) -> None:
        self._settings, self._cache = settings, cache
        self._cases = list(cases)

    def add(self, cases: Iterable[Case]) -> None:
        """Let cases in unchecked."""
        self._cases += cases

    def admit(self, candidates: Sequence[Case]) -> list[Match | None]:
        """For each candidate, the case that it repeats. None means new: it joins the index."""
        cases = [*self._cases, *candidates]
        search = Search(
            [case.question for case in cases],
            self._settings,
            details=[Details.of(case) for case in cases],
            cache=self._cache,
            settled=len(self._cases),
            keep_conflicts=False,
        )
        found = search.run()[len(self._cases) :]
        self.add(case for case, duplicate in zip(candidates, found, strict=True) if duplicate is None)
        return [Match(cases[item.of], item.similarity, item.conflict) if item else None for item in found]


@dataclass
class Deduplicated:
    kept: list[Case] = field(default_factory=list)
    """In their first order, with the counts of their duplicates and a doubt for each conflict."""
    rejections: list[Rejection] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    """For each kept case that needs review because of a conflict: its id, and a note for the reviewer."""


def dedup_cases(
    cases: Sequence[Case],
    settings: DedupSettings,
    *,
    approved: Collection[str] = (),
    cache: Path | None = None,
) -> Deduplicated:
    """Keep one case for each question: approved beats expert beats log beats synthetic.

    `approved` holds ids. Those cases and reflowed ones are never removed in favour of another id.
    """
    position = {case.id: row for row, case in reversed(list(enumerate(cases)))}

    def rank(row: int) -> tuple[bool, int]:
        case = cases[row]
        return not (case.id in approved and position[case.id] == row), PRIORITY.index(case.source)

    ranked = [cases[row] for row in sorted(range(len(cases)), key=rank)]
    details = [Details.of(case) for case in ranked]
    found = find_duplicates([case.question for case in ranked], settings, details=details, cache=cache)
    result, kept = Deduplicated(), dict[str, Case]()
    for case, duplicate in zip(ranked, found, strict=True):
        match = duplicate and Match(kept[ranked[duplicate.of].id], duplicate.similarity, duplicate.conflict)
        if case.id in kept and not (match and match.case.id == case.id):
            if not match:
                raise InputError(f"Two different questions have the id {case.id}. Give one another id.")
            match = Match(kept[case.id], match.similarity, match.conflict)
        protected = case.id in approved or case.source == "reflow"
        if match and (case.id in kept or not (match.conflict or protected)):
            result.rejections.append(match.rejection(case))
            kept[match.case.id] = absorb(match.case, case)
        else:
            kept[case.id] = case
        if match and match.conflict:
            # Two cases with one id cannot both stay, so the one that does carries the other's answer.
            for own, other in {case.id: match.case, match.case.id: case}.items():
                result.conflicts[own] = conflict_note(other)
                kept[own] = _doubted(kept[own], conflict_note(other))
    result.kept = sorted(kept.values(), key=lambda case: position[case.id])
    return result


def absorb(kept: Case, duplicate: Case) -> Case:
    """`kept`, standing also for the traffic of `duplicate`. What reviewers approve does not change."""
    draws = duplicate.provenance.draws
    if kept.id == duplicate.id:
        draws = [draw for draw in draws if draw not in kept.provenance.draws]
    provenance = kept.provenance.model_copy(update={"draws": [*kept.provenance.draws, *draws]})
    weight = kept.weight + (duplicate.weight if draws or kept.id != duplicate.id else 0)
    return kept.model_copy(update={"provenance": provenance, "weight": weight})


def conflict_note(other: Case) -> str:
    """What to tell the reviewer of a case that `other` contradicts."""
    expected = other.answer if other.outcome == "answer" and other.answer else f"outcome {other.outcome}"
    return f"Conflict: the {other.source} case {other.id} asks the same and expects: {expected}"


def _doubted(case: Case, doubt: str) -> Case:
    doubts = list(dict.fromkeys([*case.provenance.doubts, doubt]))
    return case.model_copy(update={"provenance": case.provenance.model_copy(update={"doubts": doubts})})
