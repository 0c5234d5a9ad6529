"""Deduplicates cases: which one stays, what it inherits, and what a reviewer must settle."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from goldlist.config.dedup import DedupSettings
from goldlist.curation.dedup.agreement import relate_cases
from goldlist.curation.dedup.index import TextIndex
from goldlist.records.case import Case, Rejection, Source

_PRIORITY: tuple[Source, ...] = ("reflow", "expert", "log", "synthetic")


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
        self._texts = TextIndex(settings, cache)
        self._cases: list[Case] = []
        self.add(cases)

    def add(self, cases: Iterable[Case]) -> None:
        """Let cases in unchecked."""
        added = list(cases)
        self._cases += added
        self._texts.add([case.question for case in added])

    def admit(self, candidates: Sequence[Case]) -> list[Match | None]:
        """For each candidate, the case that it repeats. None means new: it joins the index."""
        self._cases += candidates
        found = self._texts.admit(
            [case.question for case in candidates],
            lambda row, other: relate_cases(self._cases[row], self._cases[other]),
        )
        return [item and Match(self._cases[item.of], item.similarity, item.conflict) for item in found]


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
    first_with_id = {case.id: row for row, case in reversed(list(enumerate(cases)))}

    def rank(row: int) -> tuple[bool, int]:
        case = cases[row]
        return not (case.id in approved and first_with_id[case.id] == row), _PRIORITY.index(case.source)

    order = sorted(range(len(cases)), key=rank)
    matches = CaseIndex(settings, cache=cache).admit([cases[row] for row in order])
    result, kept = Deduplicated(), dict[str, Case]()
    stand_in: dict[str, str] = {}
    for row, match in zip(order, matches, strict=True):
        case = cases[row]
        if case.id in kept and not match:
            match = Match(kept[case.id], 1.0, conflict=True)
        protected = case.id in approved or case.source == "reflow"
        if not match or (case.id not in kept and (match.conflict or protected)):
            kept[case.id] = case
        else:
            keeper = case.id if case.id in kept else stand_in.get(match.case.id, match.case.id)
            stand_in[case.id] = keeper
            result.rejections.append(Match(kept[keeper], match.similarity, match.conflict).rejection(case))
            kept[keeper] = absorb(kept[keeper], case)
        if match and match.conflict:
            for own, other in ((match.case, case), (case, match.case))[
                : 1 if case.id == match.case.id else 2
            ]:
                result.conflicts[own.id] = conflict_note(other)
                kept[own.id] = _doubted(kept[own.id], conflict_note(other))
    result.kept = sorted(kept.values(), key=lambda case: first_with_id[case.id])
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
