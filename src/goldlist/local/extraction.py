"""Finds the sentences or steps of some passages that answer a question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from goldlist.local import questions, ranker, reader
from goldlist.local.content import content, share
from goldlist.local.statements import Statement, introduced, joined, statements
from goldlist.records.document import Passage
from goldlist.text import language
from goldlist.text.languages import east_asian

RANKED = 24
"""The most extracts that the cross-encoder scores for one question."""
READ = 3
"""The most extracts that the reader reads."""

_LEANS_BACK = re.compile(r"(?:It|Its|They|Their|Th[ie]se?|That|He|She|His|Her|Then)\b|[它他她这该此其]")
_ASKING = content(
    "long much many often until get take need want use work happen mean way know tell 多 少 久 长"
).distinct
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+|[A-Za-z]*\d[A-Za-z\d]*|`[^`]+`")


@dataclass(frozen=True)
class Extract:
    """Statements of one passage that can be read on their own."""

    passage: int
    statements: tuple[Statement, ...]
    heading: str
    confidence: float = 0.0
    """Log-odds that it answers the question."""

    @property
    def text(self) -> str:
        return joined(self.statements)

    @property
    def titled(self) -> str:
        return f"{self.heading}: {self.text}" if self.heading else self.text

    @property
    def span(self) -> slice:
        return slice(self.statements[0].start, self.statements[-1].end)


def find_answer(question: str, passages: Sequence[str], headings: Sequence[str] = ()) -> Extract | None:
    """The likeliest extract. It answers the question if its confidence is above 0."""
    ranked = ranked_extracts(question, passages, headings)
    if ranked and language(question) == "en" and questions.kind(question) == "fact":
        ranked = _read(question, [e for e in ranked if e.confidence > ranked[0].confidence - 5])
    weighed = (discounted(question, extract, passages[extract.passage]) for extract in ranked)
    return max(weighed, key=lambda extract: extract.confidence, default=None)


def ranked_extracts(question: str, passages: Sequence[str], headings: Sequence[str]) -> list[Extract]:
    """The few that the cross-encoder likes best, in its order. `headings` stand above the passages."""
    asked = content(question).distinct
    found = [
        extract
        for number, passage in enumerate(passages)
        for extract in _extracts(passage, number, headings[number] if headings else "")
    ]
    found = sorted(found, key=lambda extract: -len(asked & content(extract.titled).distinct))[:RANKED]
    if not found or not asked:
        return []
    model = ranker.model_for(question, *(passages[number] for number in {e.passage for e in found}))
    scores = ranker.relevance([(question, extract.titled) for extract in found], model)
    ranked = [replace(extract, confidence=score) for extract, score in zip(found, scores, strict=True)]
    return sorted(ranked, key=lambda extract: -extract.confidence)[:READ]


def last_headings(passages: Sequence[Passage]) -> list[str]:
    return ["".join(passage.headings[-1:]) for passage in passages]


def _extracts(passage: str, number: int, heading: str) -> Iterator[Extract]:
    """Each sentence or row, with the one that it leans on, and each list, with its introduction."""
    found = statements(passage)
    for place, statement in enumerate(found):
        before = found[place - 1] if place else None
        if statement.kind == "heading":
            heading = statement.text
        elif statement.kind == "item" and _starts_a_list(before):
            end = next((n for n in range(place, len(found)) if found[n].kind != "item"), len(found))
            yield Extract(number, found[place:end], heading)
        if statement.kind in ("heading", "code") or statement.text.endswith(("?", "？")):
            continue
        group = introduced(found, place)
        if before and before.kind == "sentence" and _LEANS_BACK.match(statement.text):
            group.insert(0, before)
        if not statement.marker[:1].isdigit():  # one numbered step is only part of an answer
            yield Extract(number, tuple(group), heading)


def _starts_a_list(before: Statement | None) -> bool:
    """Whether an item after this is the first of a list that no sentence introduces."""
    return not before or (before.kind != "item" and not before.text.endswith((":", "：")))


def _read(question: str, ranked: Sequence[Extract]) -> list[Extract]:
    """The cross-encoder finds the topic; the reader tells whether the fact asked for is there."""
    readings = reader.read([(question, extract.titled) for extract in ranked])
    return [
        replace(extract, confidence=0.5 * extract.confidence + 0.5 * reading.margin)
        for extract, reading in zip(ranked, readings, strict=True)
    ]


def discounted(question: str, extract: Extract, passage: str) -> Extract:
    """A passage that lacks a name or code in the question, or many of its words, is about something else."""
    said = content(f"{extract.heading}\n{passage}").distinct
    names = content(" ".join(_NAME.findall(question))).distinct
    same_script = east_asian(question) == east_asian(passage)
    asked = content(question).distinct - _ASKING if same_script else frozenset()
    penalty = 6 * (1 - share(names, said)) + 4 * (1 - share(asked, said))
    return replace(extract, confidence=extract.confidence - penalty)
