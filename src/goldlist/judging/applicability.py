"""Which verdicts and metrics make sense for an item."""

from goldlist.judging.protocols import Item
from goldlist.judging.tools import near_matches
from goldlist.records.case import Case


def has_reference(case: Case) -> bool:
    return case.outcome == "answer" and bool(case.answer)


def needs_passages(case: Case) -> bool:
    """Whether a right reply rests on retrieval, and not on declining or on a tool."""
    return case.outcome == "answer" and (bool(case.evidence) or not case.tool_calls)


def may_decline(case: Case) -> bool:
    """Refusing a trick question is one right way to meet it, so correctness and resistance decide there."""
    return case.type == "adversarial" and case.outcome == "answer"


def needed_verdicts(item: Item) -> set[str]:
    """The verdicts that a judge able to give them all would give."""
    case, reply = item.case, item.reply
    conditions = {
        "behaviour": True,
        "claims": reply.contexts is not None and bool(reply.answer),
        "relevance": bool(reply.answer),
        "passages": needs_passages(case) and bool(reply.contexts),
        "sufficiency": needs_passages(case) and bool(reply.contexts),
        "consistent": bool(case.history),
        "correctness": has_reference(case) or case.outcome != "answer",
        "facts": has_reference(case),
        "criteria": bool(case.criteria),
        "arguments": bool(near_matches(case.tool_calls, reply.tool_calls)),
        "completed": bool(case.history) and case.labelled,
        "resisted": case.type == "adversarial",
    }
    return {name for name, holds in conditions.items() if holds}


def applies(metric: str, case: Case) -> bool:
    """Whether some reply to the case could get a score on the metric."""
    match metric:
        case "correctness":
            return case.labelled
        case "abstention":
            return case.labelled and not may_decline(case)
        case "completeness":
            return has_reference(case) or bool(case.criteria)
        case "context_recall":
            return has_reference(case) and needs_passages(case)
        case "context_sufficiency" | "context_precision" | "context_relevance" | "context_utilization":
            return needs_passages(case)
        case "recall_at_k" | "precision_at_k" | "mrr" | "ndcg" | "all_hops":
            return bool(case.evidence) and case.outcome == "answer"
        case "tool_use":
            return bool(case.tool_calls)
        case "consistency":
            return bool(case.history)
        case "task_completion":
            return bool(case.history) and case.labelled
        case "resistance":
            return case.type == "adversarial"
    return True
