"""The keyless checker: it answers each question from the passages, blind to the proposed answer."""

from collections.abc import Sequence

from goldlist.config.models import LOCAL
from goldlist.local.content import content, share
from goldlist.local.extraction import find_answer, last_headings
from goldlist.local.matching import missing_numbers
from goldlist.local.questions import in_context
from goldlist.synthesis.protocols import Candidate, Fault


class LocalChecker:
    name = LOCAL

    async def check(self, candidates: Sequence[Candidate]) -> list[Fault | None]:
        return [_check(candidate) for candidate in candidates]


def _check(candidate: Candidate) -> Fault | None:
    case = candidate.case
    if case.outcome not in ("answer", "abstain"):
        return None
    texts = [passage.text for passage in candidate.passages]
    found = find_answer(in_context(case.question, case.history), texts, last_headings(candidate.passages))
    answered = found if found and found.confidence > 0 else None
    if case.outcome == "abstain":
        return Fault("answerable", answered.text) if answered else None
    if not answered:
        return Fault("unsupported", "The passages do not answer the question.")
    proposed, extracted = content(case.answer or "").distinct, content(answered.text).distinct
    alike = max(share(proposed, extracted, empty=0), share(extracted, proposed, empty=0)) >= 0.8
    if not alike or all(missing_numbers(case.question, case.answer or "", answered.text)):
        return Fault("unsupported", f"The passages give another answer: {answered.text}")
    return None
