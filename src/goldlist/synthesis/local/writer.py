"""The keyless writer: English factual and how-to questions, each answered by the passage's own words."""

import re
from collections.abc import Sequence

from goldlist.config.models import LOCAL
from goldlist.local.content import content
from goldlist.local.statements import joined, statements
from goldlist.records.document import Passage
from goldlist.synthesis.local.generation import Target, ask_about, targets
from goldlist.synthesis.local.grammar import Proposal
from goldlist.synthesis.local.headings import from_headings
from goldlist.synthesis.local.patterns import from_sentences
from goldlist.synthesis.protocols import Assignment, Draft, Fault, Quote

TYPES = ("factual", "operational")
MODEL_STRENGTH = 0.6
"""The model's questions rank below those of the better rules, and above the yes-or-no ones."""
TARGETS_TRIED = 3
"""The most questions that the model is asked to write for one assignment."""


class LocalWriter:
    name = LOCAL
    attempts = 12

    def __init__(self) -> None:
        self._tried: set[Target] = set()
        self._written: list[Proposal] = []

    def supports(self, type: str, language: str) -> bool:
        return type in TYPES and language == "en"

    def prospect(self, passage: Passage, type: str) -> float:
        by_model = MODEL_STRENGTH if type == "factual" and _targets(passage) else 0.0
        return max([by_model, *(proposal.strength for proposal in _by_rule(passage, type))])

    async def write(self, assignments: Sequence[Assignment]) -> list[Draft | Fault]:
        chosen = [self._next_by_rule(assignment) for assignment in assignments]
        open_rows = [row for row, proposal in enumerate(chosen) if not proposal]
        wanted = [(row, target) for row in open_rows for target in self._next_targets(assignments[row])]
        for (row, target), question in zip(wanted, ask_about([target for _, target in wanted]), strict=True):
            if question and chosen[row]:
                self._tried.remove(target)
            elif question and question not in assignments[row].asked:
                chosen[row] = Proposal("factual", question, (target.sentence,))
        return [
            _draft(proposal, assignment.passages[0])
            if proposal
            else Fault("unsuitable_passage", "the local writer found no question in it that stands alone")
            for proposal, assignment in zip(chosen, assignments, strict=True)
        ]

    def _next_by_rule(self, assignment: Assignment) -> Proposal | None:
        for proposal in _by_rule(assignment.passages[0], assignment.type):
            if proposal.question not in assignment.asked and not any(map(proposal.repeats, self._written)):
                self._written.append(proposal)
                return proposal
        return None

    def _next_targets(self, assignment: Assignment) -> list[Target]:
        """Targets in sentences that no earlier question seems to have come from."""
        if assignment.type != "factual":
            return []
        asked = [content(question).distinct for question in assignment.asked]
        fresh = [
            target
            for target in _targets(assignment.passages[0])
            if target not in self._tried
            and all(len(words - content(target.sentence.text).distinct) > 1 for words in asked)
        ]
        self._tried.update(fresh[:TARGETS_TRIED])
        return fresh[:TARGETS_TRIED]


def _headings(passage: Passage) -> list[str]:
    return [*passage.headings, *(s.text for s in statements(passage.text) if s.kind == "heading")]


def _by_rule(passage: Passage, type: str) -> list[Proposal]:
    """The strongest first."""
    found = statements(passage.text)
    every = [*from_headings(found), *from_sentences(found, _headings(passage))]
    return sorted((new for new in every if new.type == type), key=lambda new: -new.strength)


def _targets(passage: Passage) -> list[Target]:
    return list(targets(statements(passage.text), _headings(passage)))


def _draft(proposal: Proposal, passage: Passage) -> Draft:
    quote = Quote(passage.text[proposal.answer[0].start : proposal.answer[-1].end])
    answer = re.sub(":$", ".", f"{proposal.verdict} {joined(proposal.answer)}".strip())
    return Draft(
        proposal.question, answer, (quote,), difficulty="medium" if len(proposal.answer) > 1 else "easy"
    )
