"""Whether a reply gives a short reference answer, such as a name, date or figure."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from rapidfuzz import fuzz

from goldlist.local import fitted
from goldlist.local.content import content, length, stem
from goldlist.local.nli import CONTRADICTION, ENTAILMENT, Nli, Pair
from goldlist.local.statements import statements
from goldlist.text import fold, words

EXCERPT_WORDS = 40

_KINDS_OF_DAY = content("working business calendar").distinct
_UNITS = {
    stem(name): size
    for names, size in (
        ("minute 分", ("minutes", 1)),
        ("hour 小", ("minutes", 60)),
        ("day 天", ("minutes", 1440)),
        ("week 周", ("minutes", 10080)),
        ("month 月", ("months", 1)),
        ("year 年", ("months", 12)),
    )
    for name in names.split()
}


@dataclass(frozen=True)
class Agreement:
    grade: Literal["yes", "partly", "no"]
    reason: str
    doubt: float
    """From 0 (sure) to 1 (a coin toss)."""
    stated: tuple[bool, ...]
    """For each of the reference's facts, whether the reply gives it."""


@dataclass(frozen=True)
class Match:
    """A reply beside the reference that its wording is closest to."""

    question: str
    reference: str
    reply: str

    @cached_property
    def recall(self) -> float:
        """How much of what the reference adds to the question is in the reply."""
        wanted = key_words(self.question, self.reference)
        if re.fullmatch("[A-Z]", self.reference):  # a grade or an option, not the article
            return float(bool(re.search(rf"\b{self.reference}\b", self.reply)))
        if not wanted:
            return float(f" {' '.join(words(self.reference))} " in f" {' '.join(words(self.reply))} ")
        return sum(_presence(word, self.reply) for word in wanted) / len(wanted)

    @cached_property
    def pair(self) -> tuple[str, str]:
        """The premise and hypothesis for NLI."""
        asked = self.question.strip().rstrip("?？") + "?"
        return f"{asked} {self.excerpt}", f"{asked} {self.reference}"

    @cached_property
    def excerpt(self) -> str:
        """The reply's first sentence, and the one that shares most with the reference."""
        texts = [statement.text for statement in statements(self.reply)] or [self.reply]
        if len(words(self.reply)) <= EXCERPT_WORDS:
            return " ".join(texts)
        wanted = key_words(self.question, self.reference)
        best = max(texts, key=lambda text: sum(_presence(word, text) for word in wanted))
        return " ".join(dict.fromkeys([texts[0], best]))

    @property
    def is_quoted(self) -> bool:
        """The reply holds the reference, however much it hedges."""
        return self.recall == 1 and not content(self.reference).distinct <= content(self.question).distinct

    def pairs(self) -> list[Pair]:
        """What `judge` asks of the NLI model: nothing when the reply plainly holds the reference."""
        return [] if self.recall == 1 and not self._may_deny else [self.pair]

    def features(self, nli: Nli) -> fitted.Features:
        inferred = nli.probabilities([self.pair])[0]
        wanted, said = key_words(self.question, self.reference), key_words(self.question, self.reply)
        return {
            "recall": self.recall,
            "precision": sum(_presence(word, self.reference) for word in said) / max(len(said), 1),
            "last_word": _presence(wanted[-1], self.reply) if wanted else 0.0,
            "spelling": fuzz.partial_ratio(fold(self.reference), fold(self.reply)) / 100,
            "length": math.log1p(length(wanted)),
            "entailed": fitted.log_odds(inferred[ENTAILMENT]),
            "contradicted": fitted.log_odds(inferred[CONTRADICTION]),
        }

    def judge(self, nli: Nli) -> Agreement:
        if self._may_deny and nli.probabilities([self.pair])[0, CONTRADICTION] >= 0.9:
            return Agreement("no", f"The reply denies the reference: {self.reference}", 0.3, (False,))
        if self.recall == 1 or self._is_converted:
            return Agreement("yes", f"The reply holds the reference: {self.reference}", 0.0, (True,))
        if self.has_other_figure:
            return Agreement("no", f"The reply has another figure than: {self.reference}", 0.2, (False,))
        chance = fitted.probability("match", self.features(nli))
        reason = f"The reply matches the reference with a probability of {chance:.2f}."
        return Agreement("yes" if chance >= 0.5 else "no", reason, 1 - abs(2 * chance - 1), (chance >= 0.5,))

    @cached_property
    def has_other_figure(self) -> bool:
        """It has another number in place of the reference's, or the same amount of another unit."""
        lacking, _ = missing_numbers(self.question, self.reference, self.reply)
        return bool(lacking and missing_numbers(self.question, self.reference, self.excerpt)[1])

    @cached_property
    def _is_converted(self) -> bool:
        """The reference is only a period, and the reply gives it in another unit."""
        periods = set(_periods(self.reference).values())
        return len(content(self.reference).words) == 2 and bool(periods & set(_periods(self.reply).values()))

    @cached_property
    def _may_deny(self) -> bool:
        """The reference's words stand in a clause that is negated while it is not, or the reverse."""
        wanted = set(key_words(self.question, self.reference))
        clauses = [content(part) for part in re.split(r"[,;.，；。]\s*|\bbut\b", self.reply)]
        sides = {clause.negated for clause in clauses if wanted <= clause.distinct}
        return sides == {not content(self.reference).negated} and not content(self.question).negated


def closest(question: str, references: Sequence[str], reply: str) -> Match:
    matches = [Match(question, form, reply) for reference in references for form in _forms(reference)]
    return max(matches, key=lambda match: match.recall)


def key_words(question: str, text: str) -> list[str]:
    """The words of an answer that do not merely repeat the question."""
    said, asked = list(dict.fromkeys(content(text).words)), content(question).distinct
    return [word for word in said if word not in asked] or said


def _forms(reference: str) -> list[str]:
    """A remark in brackets is optional."""
    bare = re.sub(r"\s+\([^()]*\)|^\([^()]*\)\s+|（[^（）]*）", "", reference).strip()
    return [bare, reference] if words(bare) and bare != reference else [reference]


def _presence(word: str, text: str) -> float:
    """1 for the word itself, and less for a near spelling or for the word run into its neighbour."""
    said = content(text).distinct
    if word in said:
        return 1.0
    if word.lstrip("-")[:1].isdigit():
        is_year = re.fullmatch(r"1\d{3}|20\d\d", word)
        return 0.9 if is_year and any(other[:-1] == word for other in said) else 0.0  # a footnote's number
    if len(word) < 4:
        return 0.0
    if any(word in other for other in said):
        return 0.9
    nearest = max((fuzz.ratio(word, other) for other in said), default=0.0) / 100
    return nearest if nearest >= 0.75 else 0.0


def missing_numbers(question: str, reference: str, reply: str) -> tuple[set[str], set[str]]:
    """The reference's numbers that the reply lacks, and the reply's that the reference lacks."""
    asked = content(question).distinct
    return _lacking(reference, reply) - asked, _lacking(reply, reference) - asked


def _lacking(text: str, other: str) -> set[str]:
    """`2 years` is not lacking from `24 months`, but `24 days` is."""
    ours, theirs = _periods(text), _periods(other)
    return {
        number
        for number in content(text).numbers
        if ours.get(number) not in theirs.values()
        and (not _presence(number, other) or (number in ours and number in theirs))
    }


def _periods(text: str) -> dict[str, tuple[str, float]]:
    said = [word for word in content(text).words if word not in _KINDS_OF_DAY]
    return {
        number: (_UNITS[unit][0], float(number) * _UNITS[unit][1])
        for number, unit in pairwise(said)
        if unit in _UNITS and re.fullmatch(r"\d+(?:\.\d+)?", number)
    }
