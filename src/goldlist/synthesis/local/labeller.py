"""The keyless labeller: it quotes an answer to a user's question, or proposes another outcome."""

import re
from collections.abc import Sequence

from goldlist import progress
from goldlist.config.models import LOCAL
from goldlist.local import questions
from goldlist.local.content import content
from goldlist.synthesis.local.quoting import best_quote
from goldlist.synthesis.protocols import Candidate, Draft, Fault, Quote

# Log-odds, chosen on the `fit` part of benchmarks/local_labeller.py.
_SURE = 5
_LIKELY = 2.5
_ABSENT = -5
"""Between this and `_LIKELY` a draft would too often be wrong, so there is none."""

_WANTS_A_PERSON = re.compile(
    r"""\b(?:talk|speak|chat|connect\s+me|transfer\s+me|put\s+me\s+through)\s+(?:to|with)\s+(?:\w+\s+){0,2}
        (?:person|human|agent|someone|somebody|manager|representative|operator)\b
    | \bcall\s+me\b | \b(?:file|make|have)\s+a\s+complaint | \bmy\s+lawyer | \blegal\s+action
    | 转人工 | 人工客服 | 找(?:人工|真人|你们经理) | 我要投诉 | 给我[回打]电""",
    re.IGNORECASE | re.VERBOSE,
)
_RECORD = (
    r"(?:order|refund|invoice|payment|parcel|package|delivery|shipment|ticket|claim|balance|bill"
    r"|transfer|booking|card)"
)
_OWN_ACCOUNT = re.compile(
    rf"""\b(?:where(?:\s+is|['’]s)|status\s+of|what\s+happened\s+to|when\s+(?:will|does)|has)
        \s+(?:my|our)\s+(?:\w+\s+)?{_RECORD}
    | \bwhat(?:\s+is|['’]s)\s+(?:my|our)\s+(?:\w+\s+)?(?:balance|bill|plan|usage|status)
    | \b(?:(?:i|we)\s+(?:was|were|got|have\s+been)|(?:was|am|were)\s+(?:i|we))
        \s+(?:over|double.)?(?:charged|billed)
    | \b(?:you|please)\s+(?:check|look\s+(?:up|at|into))\s+(?:my|our|the)\s+(?:account|{_RECORD})
    | \bmy\s+{_RECORD}\s+(?:has\s*n[o'’]t|still|never|did\s*n[o'’]t)
    | \b{_RECORD}\s+(?:number\s+|no\.?\s*)?\#?[a-z-]*\d{{4}}
    | 我的?(?:订单|退款|快递|包裹|发票|余额|账单).{{0,8}}(?:哪|多少|状态|还没|什么时候|了吗|了没) | 帮我查
    | 重复扣[款费] | 扣了两次""",
    re.IGNORECASE | re.VERBOSE,
)
_VAGUE = content(
    "hi hello hey thanks help work problem issue error broken wrong thing question need want still much long "
    "好 谢 帮 助 问 题 用 行 办 错 坏"
).distinct
_BY_WORDING = ("The outcome was proposed from the question's wording alone.",)


class LocalLabeller:
    name = LOCAL

    async def label(self, candidates: Sequence[Candidate]) -> list[Draft | Fault]:
        drafts: list[Draft | Fault] = []
        with progress.task("Drafting answers", len(candidates)) as advance:
            for candidate in candidates:
                drafts.append(_label(candidate))
                advance(1)
        return drafts


def _label(candidate: Candidate) -> Draft | Fault:
    case, question = candidate.case, candidate.case.question
    if _WANTS_A_PERSON.search(question):
        return Draft(question, outcome="handoff", doubts=_BY_WORDING)
    if _OWN_ACCOUNT.search(question):
        return Draft(question, outcome="lookup", doubts=_BY_WORDING)
    asked = questions.in_context(question, case.history)
    if not content(asked).distinct - _VAGUE:
        return Draft(question, outcome="clarify", doubts=_BY_WORDING)
    found = best_quote(asked, candidate.passages)
    if not found or found.confidence < _ABSENT:
        doubt = "A small local model found no answer. It misses those that are in quite other words."
        return Draft(question, outcome="abstain", type="unanswerable", doubts=(doubt,))
    passage, sure = candidate.passages[found.passage], found.confidence >= _SURE
    if found.confidence < _LIKELY:
        return Fault(
            "unsure", f"a small local model is unsure. The nearest text, in {passage.doc}: {found.text}"
        )
    doubts = [] if sure else ["A small local model is unsure that this answers the question."]
    if sure and {case.language, passage.language} != {"en"}:
        doubts.append("Outside English, a small local model checks only that the quote is on the topic.")
    if questions.is_compound(question):
        doubts.append("The question has two parts, and the draft may answer only one.")
    is_procedure = re.search(r"\bhow\s+(?:do|can|should|to)\b|如何|怎[么样]", question, re.IGNORECASE)
    return Draft(
        question,
        found.text,
        (Quote(passage.text[found.span], found.passage),),
        type="operational" if is_procedure else "factual",
        difficulty="easy" if sure else "medium",
        doubts=tuple(doubts),
    )
