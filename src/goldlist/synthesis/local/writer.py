"""The keyless writer: factual and how-to questions, each answered by the passage's own words."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from goldlist.config.models import LOCAL
from goldlist.local.content import content
from goldlist.local.statements import statements
from goldlist.records.document import Document, Passage
from goldlist.synthesis.local.chinese import from_chinese
from goldlist.synthesis.local.filters import is_whole
from goldlist.synthesis.local.generation import Target, ask_about, targets
from goldlist.synthesis.local.headings import from_headings
from goldlist.synthesis.local.patterns import from_sentences
from goldlist.synthesis.local.proposals import Page, Proposal
from goldlist.synthesis.local.tables import from_options, from_tables
from goldlist.synthesis.protocols import Assignment, Draft, Fault, Quote

TYPES = ("factual", "operational")
LANGUAGES = ("en", "zh")
MODEL_STRENGTH = 0.6
"""The model's questions rank below those of the better rules, and above the yes-or-no ones."""
TARGETS_TRIED = 3
"""The most questions that the model is asked to write for one assignment."""
CELLS_A_COLUMN = 3
"""More would be one question over and over."""


class LocalWriter:
    name = LOCAL
    attempts = 12

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self._documents = documents
        self._tried: set[Target] = set()
        self._written: list[Proposal] = []

    def supports(self, type: str, language: str, source: str) -> bool:
        return type in TYPES and language == source and language in LANGUAGES

    def prospect(self, passage: Passage, type: str) -> float:
        page = self._page(passage)
        by_model = MODEL_STRENGTH if type == "factual" and any(_targets(page)) else 0.0
        return max([by_model, *(new.strength for new in _by_rule(page) if new.type == type)])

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
        for proposal in _by_rule(self._page(assignment.passages[0])):
            wanted = proposal.type == assignment.type and proposal.question not in assignment.asked
            alike = sum(other.column == proposal.column for other in self._written) if proposal.column else 0
            if wanted and alike < CELLS_A_COLUMN and not any(map(proposal.repeats, self._written)):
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
            for target in _targets(self._page(assignment.passages[0]))
            if target not in self._tried
            and all(len(words - content(target.sentence.text).distinct) > 1 for words in asked)
        ]
        self._tried.update(fresh[:TARGETS_TRIED])
        return fresh[:TARGETS_TRIED]

    def _page(self, passage: Passage) -> Page:
        found, title = statements(passage.text), self._documents[passage.doc].title
        above = [title, *passage.headings] if title and title not in passage.headings else passage.headings
        return Page(found, (*above, *(s.text for s in found if s.kind == "heading")), passage.language)


@lru_cache(maxsize=2048)
def _by_rule(page: Page) -> list[Proposal]:
    """The strongest first."""
    rules = [from_chinese] if page.language == "zh" else [from_headings, from_sentences, from_options]
    found = (new for rule in [*rules, from_tables] for new in rule(page) if is_whole(new.evidence))
    return sorted(found, key=lambda new: -new.strength)


def _targets(page: Page) -> list[Target]:
    """The model writes only English."""
    return list(targets(page)) if page.language == "en" else []


def _draft(proposal: Proposal, passage: Passage) -> Draft:
    evidence = proposal.evidence
    quote = Quote(passage.text[evidence[0].start : evidence[-1].end])
    return Draft(
        proposal.question, proposal.answer, (quote,), difficulty="medium" if evidence[1:] else "easy"
    )
