"""Chooses the quote for a draft answer. It reads more than the answerer, as a draft becomes a reference."""

from collections.abc import Sequence
from dataclasses import replace

from goldlist.local import questions, ranker, reader
from goldlist.local.extraction import Extract, discounted, last_headings, ranked_extracts
from goldlist.records.document import Passage

# These are log-odds, chosen on the `fit` part of benchmarks/local_labeller.py.
_IN_THE_RUNNING = 5
_AS_GOOD = 2
_USUAL_LEAD = 3
_MOST_LEAD = 8
_MOST_FROM_READER = 10
_READ_ELSEWHERE = -3


def best_quote(question: str, passages: Sequence[Passage]) -> Extract | None:
    """The likeliest extract, with a neighbour that is as likely. A clear lead adds to its confidence."""
    texts = [passage.text for passage in passages]
    ranked = ranked_extracts(question, texts, last_headings(passages))
    if not ranked:
        return None
    behind = [ranked[0].confidence - extract.confidence for extract in ranked]
    ranked = [extract for extract, gap in zip(ranked, behind, strict=True) if gap < _IN_THE_RUNNING]
    english = ranker.model_for(question, *(texts[extract.passage] for extract in ranked)) == ranker.ENGLISH
    if english and questions.kind(question) == "fact":
        ranked = _read(question, ranked, texts)
    best, *rivals = sorted(
        (discounted(question, extract, texts[extract.passage]) for extract in ranked),
        key=lambda extract: -extract.confidence,
    )
    if (
        rivals
        and rivals[0].confidence > best.confidence - _AS_GOOD
        and (both := _joined(best, rivals[0], texts))
    ):
        best, rivals = both, rivals[1:]
    lead = (
        best.confidence - rivals[0].confidence if rivals else min(behind[len(ranked) :], default=_USUAL_LEAD)
    )
    return replace(best, confidence=best.confidence + (min(lead, _MOST_LEAD) - _USUAL_LEAD) / 2)


def _read(question: str, ranked: Sequence[Extract], texts: Sequence[str]) -> list[Extract]:
    """The reader sees each extract alone, and its whole passage, where the sentences have to compete."""
    numbers = sorted({extract.passage for extract in ranked})
    whole = dict(zip(numbers, reader.read([(question, texts[n]) for n in numbers]), strict=True))
    alone = reader.read([(question, extract.titled) for extract in ranked])
    return [
        replace(e, confidence=(2 * e.confidence + _bounded(own.margin) + _for(e, whole[e.passage])) / 4)
        for e, own in zip(ranked, alone, strict=True)
    ]


def _for(extract: Extract, reading: reader.Reading) -> float:
    """What the reading of its passage says for an extract."""
    inside = reading.start < extract.span.stop and extract.span.start < reading.end
    return _bounded(reading.margin if inside else min(reading.margin, _READ_ELSEWHERE))


def _bounded(margin: float) -> float:
    return min(max(margin, -_MOST_FROM_READER), _MOST_FROM_READER)


def _joined(best: Extract, other: Extract, texts: Sequence[str]) -> Extract | None:
    """The two as one, if they touch or overlap in a paragraph."""
    first, second = sorted((best, other), key=lambda extract: extract.span.start)
    same = best.passage == other.passage and first.statements[-1].block >= second.statements[0].block
    if not same or texts[best.passage][first.span.stop : second.span.start].strip():
        return None
    return replace(best, statements=tuple(dict.fromkeys([*first.statements, *second.statements])))
