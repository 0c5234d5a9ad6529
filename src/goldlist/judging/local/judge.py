"""The keyless judge. It gives no verdict on criteria, tool arguments, conversations or attacks."""

import asyncio
from collections.abc import Sequence, Set

from goldlist import progress
from goldlist.config.models import LOCAL
from goldlist.judging.applicability import has_reference, needed_verdicts
from goldlist.judging.local import replies
from goldlist.judging.local.context import judge_context, judge_relevance
from goldlist.judging.protocols import Item, Verdicts
from goldlist.local import support
from goldlist.local.agreement import Comparison, comparisons
from goldlist.local.matching import Agreement, Match
from goldlist.local.nli import Nli
from goldlist.local.questions import in_context
from goldlist.records.base import Usage
from goldlist.records.run import Claim

BATCH = 32
_GRADES = ("no", "partly", "yes")
_ABOUT_CONTEXT = {"facts", "passages", "sufficiency"}


class LocalJudge:
    name = LOCAL

    def estimate(self, items: Sequence[Item], wanted: Set[str]) -> Usage:
        return Usage()

    async def judge(self, items: Sequence[Item], wanted: Set[str]) -> list[Verdicts]:
        found: list[Verdicts] = []
        with progress.task("Judging", len(items)) as advance:
            for start in range(0, len(items), BATCH):
                batch = items[start : start + BATCH]
                found += await asyncio.to_thread(_judge, batch, wanted, Nli())
                advance(len(batch))
        return found


def assertions(item: Item) -> list[support.Assertion]:
    """The claims of a reply, each beside its passages."""
    claims = replies.claims(item.reply.answer)
    passages = tuple(context.text for context in item.reply.contexts or [])
    question = in_context(item.case.question, item.case.history)
    return [support.Assertion(claim, passages, question, len(claims)) for claim in claims]


def _judge(items: Sequence[Item], wanted: Set[str], nli: Nli) -> list[Verdicts]:
    asked = [needed_verdicts(item) & set(wanted) for item in items]
    sheets = [Verdicts(behaviour=replies.behaviour(item.reply.answer)) for item in items]
    compared = [
        item if has_reference(item.case) and names - {"claims", "behaviour"} else None
        for item, names in zip(items, asked, strict=True)
    ]
    claims = [
        assertions(item) if item.reply.contexts is not None and names - {"correctness", "behaviour"} else []
        for item, names in zip(items, asked, strict=True)
    ]
    checked = iter(support.check([claim for group in claims for claim in group], nli))
    agreements = _agreements(compared, sheets, nli)
    for item, names, sheet, group, agreement in zip(items, asked, sheets, claims, agreements, strict=True):
        supports = [next(checked) for _ in group]
        if "claims" in names:
            sheet.claims = [
                Claim(text=assertion.claim, verdict=found.verdict, support=round(found.probability, 4))
                for assertion, found in zip(group, supports, strict=True)
            ]
            sheet.doubt = max((1 - abs(2 * found.probability - 1) for found in supports), default=0)
        if agreement:
            sheet.correctness, sheet.reasons["correctness"] = agreement.grade, agreement.reason
            sheet.doubt = max(sheet.doubt, agreement.doubt)
            if agreement.grade == "yes":
                sheet.behaviour = "answer"
        if names & _ABOUT_CONTEXT:
            judge_context(item, sheet, agreement, supports, nli)
        if "relevance" in names:
            judge_relevance(item, sheet, supports)
    return sheets


def _may_be_right(option: Comparison | Match) -> bool:
    """A reply that sounds like a refusal can still hold the reference, or the reference can sound so too."""
    return option.is_quoted or replies.behaviour(option.reference) == "abstain"


def _agreements(items: Sequence[Item | None], sheets: Sequence[Verdicts], nli: Nli) -> list[Agreement | None]:
    """How each reply agrees with the best of its references."""
    options = [
        comparisons(item.case.question, [item.case.answer or "", *item.case.alternatives], item.reply.answer)
        if item
        else []
        for item in items
    ]
    answering = [
        [option for option in group if sheet.behaviour != "abstain" or _may_be_right(option)]
        for group, sheet in zip(options, sheets, strict=True)
    ]
    nli.probabilities([pair for group in answering for option in group for pair in option.pairs()])
    declined = Agreement("no", "The reply gives no answer.", 0.0, ())
    return [
        max((option.judge(nli) for option in group), key=lambda a: _GRADES.index(a.grade), default=declined)
        if item
        else None
        for item, group in zip(items, answering, strict=True)
    ]
