"""Asks a small model for a question about a figure or name, and keeps it if it survives a round trip."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldlist.local import generator, reader
from goldlist.local.content import content, share
from goldlist.local.nli import ENTAILMENT, Nli
from goldlist.local.statements import Statement
from goldlist.synthesis.local.filters import is_askable, is_self_contained, is_whole
from goldlist.synthesis.local.grammar import first_person
from goldlist.synthesis.local.proposals import Page

_COUNT = r"(?:\d+(?:[,.]\d+)*|two|three|four|five|six|seven|eight|nine|ten|twelve)"
_UNIT = "second|minute|hour|day|week|month|year"
_PERIOD = rf"(?:{_COUNT}|one)(?: \w+ing| business| calendar)? (?:{_UNIT})s?\b"
_NOT_A_PART = r"(?<=[a-z] )(?<!the )(?<!er )(?<!st )"  # as `the lower three layers` would be
_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_PROPER = r"[A-Z][\w'’-]+(?: (?:of |de )?[A-Z][\w'’-]+)*"
_TARGETS = [
    (re.compile(rf"(?<![\w.,/-])(?:{pattern})(?![\w/-])"), opening)
    for pattern, opening in (
        (rf"(?P<answer>[$€£¥]{_COUNT}(?: [mb]illion)?)", "How much"),
        (rf"(?P<answer>every {_PERIOD})", "How often"),
        (rf"(?:after|before) (?P<answer>{_PERIOD})", "When"),
        (rf"(?<!every )(?<!after )(?P<answer>{_PERIOD})", "How long"),
        (rf"(?:[Ii]n|[Oo]n) (?P<answer>(?:(?:\d\d? )?{_MONTH} (?:\d\d?, )?)?(?:1\d|20)\d\d)", "When"),
        (rf"(?<=is )(?P<answer>{_COUNT} [KMGT]B)", "How large"),
        (rf"(?<=[a-z] )(?<!is )(?<!At )(?P<answer>{_COUNT}(?: ?%| percent| [KMGT]B))", "How much"),
        (
            rf"{_NOT_A_PART}(?P<answer>(?!\d{{4}} ){_COUNT}) (?!{_UNIT})[a-z]+s",
            "How many",
        ),
        (rf"(?:default is|defaults to|called|named|known as) (?P<answer>`[^`]+`|{_PROPER})", "What"),
        (rf"(?:was|were) \w+ed by (?P<answer>{_PROPER})(?=[.,]| in )", "Who"),
    )
]
_PROMPT = 'Generate a question that has the answer "{answer}".\nContext: {sentence}'
_ASKING_WORDS = content("many much long often year name take percentage size get cost").distinct
_SENTENCE_WORDS = range(5, 36)
_READER_MARGIN = 1.0
_ILL_FORMED = re.compile(
    r"\bdid\b.*(?<!the)(?<! an) [a-z]+ed\b|\b(?:become|against|for|been)(?<!valid for)\?"
    r"|\bthe (?:new|old) \w|^When did .* an? \w+\?"
)
_NARROWS = re.compile(r"\b[Tt]he (\w{3,}est|maximum|minimum) ")
"""Without it, a question asks for something else: `the interval` for `the shortest interval`."""
_DURATION = re.compile(r"\b(?:within|takes?|after)\b")
_PAST = re.compile(r"\b(?:was|were|did)\b")
"""An event of the past cannot be told from others like it without a name."""
_BORROWS_SUBJECT = re.compile(r", (?:it|he|she|they) |^(?:\S+ ){1,5}(?:it|them|him) ")


@dataclass(frozen=True)
class Target:
    """Words of a sentence that a question could ask for."""

    sentence: Statement
    answer: str
    opening: str
    headings: tuple[str, ...]


def targets(page: Page) -> Iterator[Target]:
    for statement in page.statements:
        text = statement.text
        usable = statement.kind == "sentence" and text.endswith(".") and len(text.split()) in _SENTENCE_WORDS
        if usable and is_whole([statement]) and is_self_contained(text) and not _BORROWS_SUBJECT.search(text):
            outside_brackets = re.sub(r"\([^()]*\)", "", text)
            for pattern, opening in _TARGETS:
                if match := pattern.search(outside_brackets):
                    yield Target(statement, match["answer"].strip("`"), opening, page.headings)


def ask_about(wanted: Sequence[Target]) -> list[str | None]:
    """A question for each target, or None where the model's attempt failed a check."""
    sentences = [target.sentence.text.replace("`", "") for target in wanted]
    prompts = [
        _PROMPT.format(answer=t.answer, sentence=text) for t, text in zip(wanted, sentences, strict=True)
    ]
    written = generator.write(prompts, [target.opening for target in wanted])

    rows = [row for row, target in enumerate(wanted) if _keeps_to_sentence(written[row], target)]
    readings = reader.read([(written[row], sentences[row]) for row in rows])
    rows = [
        row
        for row, reading in zip(rows, readings, strict=True)
        if reading.margin > _READER_MARGIN and _is_same_answer(reading.text, wanted[row].answer)
    ]
    entailed = Nli().probabilities(
        [(sentences[row], f"{written[row]} {wanted[row].answer}.") for row in rows]
    )
    kept = {row for row, probabilities in zip(rows, entailed, strict=True) if probabilities[ENTAILMENT] > 0.5}
    return [first_person(question) if row in kept else None for row, question in enumerate(written)]


def _keeps_to_sentence(question: str, target: Target) -> bool:
    """The model invents freely, so a question may only rearrange the words of its sentence."""
    asked, source = content(question), content(target.sentence.text)
    borrowed = asked.distinct & source.distinct
    return (
        bool(re.fullmatch(r"[A-Z][^?]+\?", question))
        and asked.distinct <= source.distinct | _ASKING_WORDS
        and len(asked.distinct) == len(asked.words)
        and not content(target.answer).distinct <= asked.distinct
        and (len(borrowed) >= 3 or share(source.distinct - content(target.answer).distinct, borrowed) >= 0.5)
        and all(
            word in question for word in _NARROWS.findall(target.sentence.text.partition(target.answer)[0])
        )
        and (source.negated or not asked.negated)
        and not _ILL_FORMED.search(question)
        and ("does it take" not in question or bool(_DURATION.search(target.sentence.text)))
        and (not _PAST.search(question) or bool(re.search(r" [A-Z]", question)))
        and is_askable(question, target.headings, target.sentence.text)
    )


def _is_same_answer(read: str, answer: str) -> bool:
    found, expected = content(read).distinct, content(answer).distinct
    return share(expected, found, empty=0) >= 0.5 and len(found - expected) <= 3
