"""Whether a reply agrees with a reference answer that is a sentence or more."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from goldlist.local import questions, reader
from goldlist.local.content import content, length, share
from goldlist.local.matching import Agreement, Match, closest, key_words, missing_numbers
from goldlist.local.nli import CONTRADICTION, ENTAILMENT, Nli, Pair
from goldlist.local.premises import premise
from goldlist.local.statements import statements
from goldlist.local.support import is_fragment
from goldlist.text import language, wording, words

_YES = r"yes|yeah|yep|correct|true|是的?|对|可以|能|会|支持|有"
_NO = r"no|nope|incorrect|false|否|不是?|不可以|不能|不行|不会|不支持|没有"
_POLARITY = re.compile(rf"\W*(?:(?P<yes>{_YES})|{_NO})\s*(?:[.,!:;—–。，！；]|- |$)\s*", re.IGNORECASE)
_ASKS_FOR_FIGURE = re.compile("多[少久长大]|几|哪一?年")
_FIGURE = re.compile(r"\d+(?:\.\d+)? ?个?\w?")
_SURE = 0.9
_LEAST_MARGIN = -4.0
"""A reference is known to answer its question, and the reader doubts very short texts."""


def comparisons(question: str, references: Sequence[str], reply: str) -> list["Comparison | Match"]:
    """The reply beside each reference that is a statement, and beside the closest of the short ones."""
    long = [
        text
        for text in references
        if is_statement(text) or (polarity(text) is not None and not _is_fact(question))
    ]
    short = [text for text in references if text not in long]
    found: list[Comparison | Match] = [Comparison(question, text, reply) for text in long]
    return [*found, closest(question, short, reply)] if short else found


def _is_fact(question: str) -> bool:
    """`No` may be the name of a song."""
    return questions.kind(question) == "fact" and questions.has_asking_word(question)


def is_statement(reference: str) -> bool:
    """As against a name, date or figure."""
    size, lines = length(words(reference)), len(statements(reference))
    ends_a_sentence = reference.rstrip().endswith((".", "。", "!", "！"))
    return size > 9 or (size > 3 and (ends_a_sentence or lines > 1))


def facts(reference: str) -> list[str]:
    """The reference's sentences or steps, without a leading yes or no."""
    found = [statement.text for statement in statements(_without_polarity(reference))]
    return [text for text in found if not text.endswith((":", "："))] or found or [reference]


def polarity(text: str) -> bool | None:
    """Whether it starts with yes or with no, if either."""
    match = _POLARITY.match(text)
    return bool(match["yes"]) if match else None


def _without_polarity(text: str) -> str:
    match = _POLARITY.match(text)
    return text[match.end() :] if match else text


@dataclass(frozen=True)
class Comparison:
    question: str
    reference: str
    reply: str

    @cached_property
    def _facts(self) -> list[str]:
        return facts(self.reference)

    @cached_property
    def _copied(self) -> list[bool]:
        said = {wording(statement.text) for statement in statements(self.reply)}
        return [wording(fact) in said for fact in self._facts]

    @property
    def is_quoted(self) -> bool:
        """The reply holds the reference, however much it hedges."""
        return all(self._copied)

    def pairs(self) -> list[Pair]:
        """What `judge` may ask of the NLI model, so that many comparisons can share a batch."""
        open_facts = [fact for fact, copied in zip(self._facts, self._copied, strict=True) if not copied]
        return [*map(self._gives, open_facts), self._follows()] if open_facts else []

    def judge(self, nli: Nli) -> Agreement:
        if by_polarity := self._yes_or_no(nli):
            return by_polarity
        if all(self._copied):
            return Agreement("yes", "The reply holds the reference word for word.", 0, tuple(self._copied))
        follows = nli.probabilities([self._follows()])[0]
        stated = []
        for fact, copied in zip(self._facts, self._copied, strict=True):
            gives = [1.0, 0.0, 0.0] if copied else nli.probabilities([self._gives(fact)])[0].tolist()
            if not copied and self._conflicts(fact, gives, float(follows[CONTRADICTION])):
                return Agreement("no", f"The reply conflicts with: {fact}", 0.2, (False,) * len(self._facts))
            stated.append(self._states(fact, gives))
        return self._by_coverage(tuple(stated), float(follows[ENTAILMENT]))

    def _gives(self, fact: str) -> Pair:
        return f"{self.question} {premise(fact, [self.reply]).wide}", fact

    def _follows(self) -> Pair:
        source = premise(f"{self.question} {self.reply}", [self.reference]).wide
        excerpt = Match(self.question, self.reference, self.reply).excerpt
        return f"{self.question} {source}", f"{self.question} {excerpt}"

    def _yes_or_no(self, nli: Nli) -> Agreement | None:
        """Decides when the two take opposite sides, or when one of them says no more than its side."""
        bare = [text for text in (self.reference, self.reply) if not words(_without_polarity(text))]
        sides = [polarity(self.reference), polarity(self.reply)]
        if None in sides:
            if not (bare and questions.kind(self.question) == "yes_no"):
                return None
            sides = [self._side(text, nli) for text in (self.reference, self.reply)]
        if sides[0] != sides[1]:
            return Agreement(
                "no", "The reply does not take the reference's side.", 0.2, (False,) * len(self._facts)
            )
        if bare or not missing_numbers(self.question, self.reference, self.reply)[1]:
            return Agreement("yes", "The reply takes the reference's side.", 0.2, (True,) * len(self._facts))
        return None

    def _side(self, text: str, nli: Nli) -> bool | None:
        if (said := polarity(text)) is not None:
            return said
        near = premise(self.question, [text]).narrow
        overlap = share(content(self.question).distinct, content(near).distinct)
        found = nli.probabilities([(near, self.question)])[0]
        if overlap < 1 and max(found[ENTAILMENT], found[CONTRADICTION]) >= 0.5:
            return bool(found[ENTAILMENT] > found[CONTRADICTION])
        return not content(near).negated if overlap >= 0.5 else None

    def _conflicts(self, fact: str, gives: Sequence[float], contradicted_in_turn: float) -> bool:
        near = premise(fact, [self.reply]).narrow
        lacking, _ = missing_numbers(self.question, fact, self.reply)
        _, rivals = missing_numbers(self.question, self.reference, near)
        on_topic = share(content(fact).distinct, content(f"{self.question} {near}").distinct) >= 0.5
        if lacking and rivals and on_topic:
            return True
        if content(fact).numbers - content(self.reply).distinct and not lacking:
            return False  # the same amount in another unit, which the model takes for another amount
        return gives[CONTRADICTION] >= _SURE and contradicted_in_turn >= 0.5

    def _states(self, fact: str, gives: Sequence[float]) -> bool:
        if missing_numbers(self.question, fact, self.reply)[0]:
            return False
        recall = Match(self.question, fact, self.reply).recall
        return gives[ENTAILMENT] >= 0.6 or (recall >= 0.7 and gives[CONTRADICTION] < 0.5)

    def _by_coverage(self, stated: tuple[bool, ...], follows: float) -> Agreement:
        sizes = [len(content(fact).words) or 1 for fact in self._facts]
        covered = sum(size for size, given in zip(sizes, stated, strict=True) if given) / sum(sizes)
        single = not questions.is_compound(self.question)
        if all(stated) or (single and covered >= 0.75 and not self._lacks_core()):
            return Agreement("yes", "The reply states what the reference does.", 0.2, stated)
        if single and (core := self._core):
            if not self._lacks_core():
                holds = tuple(given or core in fact for fact, given in zip(self._facts, stated, strict=True))
                return Agreement("yes", f"The reply gives the heart of the reference: {core}", 0.3, holds)
            is_other = Match(self.question, core, self.reply).recall == 0 and is_fragment(self.reply)
            if is_other or content(core).numbers or (len(content(core).words) <= 2 and follows < _SURE):
                return Agreement("no", f"The reply lacks the heart of the reference: {core}", 0.4, stated)
        added = [
            word for word in key_words(self.question, self.reply) if word in content(self.reference).distinct
        ]
        concise = follows >= 0.5 and bool({*added} - content(self.question).distinct)
        is_procedure = len(stated) > 1 and questions.kind(self.question) == "explanation"
        if concise and single and not is_procedure:
            return Agreement("yes", "The reply is a shorter form of the reference.", 0.5, (True, *stated[1:]))
        if concise or any(stated):
            return Agreement("partly", "The reply gives a part of the reference.", 0.6, stated)
        recall = Match(self.question, self.reference, self.reply).recall
        return Agreement(
            "no", "The reply does not state what the reference does.", min(1, 0.3 + recall), stated
        )

    @cached_property
    def _core(self) -> str:
        """The words of the reference that answer the question: its code, or what the reader picks."""
        text = " ".join(self._facts)
        code = [term for term in re.findall(r"`([^`]+)`", text) if term not in self.question]
        if questions.kind(self.question) != "fact":
            return " ".join(code) if len(self._facts) == 1 else ""
        if language(f"{self.question} {text}") != "en":
            figures = _FIGURE.findall(text)
            return figures[0] if len(figures) == 1 and _ASKS_FOR_FIGURE.search(self.question) else ""
        reading = reader.read([(self.question, text)])[0]
        return reading.text if reading.margin > _LEAST_MARGIN else ""

    def _lacks_core(self) -> bool:
        if not self._core:
            return False
        lacking, _ = missing_numbers(self.question, self._core, self.reply)
        has_figure = content(self._core).numbers - content(self.question).distinct
        return bool(lacking) or (
            not has_figure and Match(self.question, self._core, self.reply).recall < 0.75
        )
