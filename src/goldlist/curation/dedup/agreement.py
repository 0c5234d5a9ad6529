"""Whether two cases whose questions ask the same are one case, two, or a conflict."""

from goldlist.curation.dedup.index import Relation
from goldlist.records.case import Case
from goldlist.text import words


def relate_cases(one: Case, other: Case) -> Relation:
    if [words(turn.content) for turn in one.history] != [words(turn.content) for turn in other.history]:
        return "different"
    if not (one.labelled and other.labelled):
        return "same"
    if one.outcome != other.outcome:
        return "conflict"
    shorter, longer = sorted((set(words(case.answer or "")) for case in (one, other)), key=len)
    return "same" if len(shorter & longer) >= 0.8 * len(shorter) else "conflict"
