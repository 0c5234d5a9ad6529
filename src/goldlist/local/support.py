"""Whether passages support a statement: shared wording and NLI, weighed by a fitted model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from goldlist.local import fitted
from goldlist.local.content import content, length, share, vocabulary
from goldlist.local.matching import missing_numbers
from goldlist.local.nli import CONTRADICTION, ENTAILMENT, Nli
from goldlist.local.premises import Premise, premise
from goldlist.local.statements import statements
from goldlist.text import wording, words

ENTAILED = 0.9
"""From this probability of entailment by the narrow premise, the wide one is not read."""

_CONNECTIVES = content(
    """however additionally therefore thus overall note important worth mention provide passage include
    example instance specific generally typically usually often various several follow step way help
    ensure make sure use like other another additional finally next first second addition summary
    conclusion according suggest state appear information answer question based given while although
    because since both either more most well depend certain particular refer known mean main all over up
    out through during between"""
).distinct
_SPEAKER = vocabulary("i me my")


@dataclass(frozen=True)
class Assertion:
    """A claim to check. Words that it takes from the question are not its own invention."""

    claim: str
    passages: tuple[str, ...]
    question: str = ""
    among: int = 1
    """How many claims its reply makes. Each is a chance of a false alarm, so more need firmer evidence."""


@dataclass(frozen=True)
class Support:
    verdict: Literal["supported", "unsupported", "contradicted"]
    probability: float
    passages: frozenset[int]
    """The passages that the claim draws on."""
    features: fitted.Features | None = None
    """None when the claim was settled without a model."""

    @property
    def is_entailed(self) -> bool:
        """Stricter than `supported`, which trusts a claim that keeps to the passages' words."""
        return self.verdict == "supported" and (not self.features or self.features["entailed"] > 0)


def check(assertions: Sequence[Assertion], nli: Nli) -> list[Support]:
    plain = [_without_a_model(assertion) for assertion in assertions]
    rest = [assertion for assertion, settled in zip(assertions, plain, strict=True) if not settled]
    premises = [premise(_topic(assertion), assertion.passages) for assertion in rest]
    narrow = nli.probabilities([_pair(a, p.narrow) for a, p in zip(rest, premises, strict=True)])
    wide = nli.probabilities(
        [
            _pair(assertion, source.narrow if first[ENTAILMENT] >= ENTAILED else source.wide)
            for assertion, source, first in zip(rest, premises, narrow, strict=True)
        ]
    )
    weighed = map(_weigh, rest, premises, narrow.tolist(), wide.tolist())
    return [settled or next(weighed) for settled in plain]


def is_fragment(claim: str) -> bool:
    """A few words, such as `24 months`, that say something only as the answer to their question."""
    return length(words(claim)) <= 4


def _without_a_model(assertion: Assertion) -> Support | None:
    """A whole statement copied from a passage is supported; nothing is supported by no text."""
    found = [(n, s.text) for n, passage in enumerate(assertion.passages) for s in statements(passage)]
    if not found:
        return Support("unsupported", 0.0, frozenset())
    claim = wording(assertion.claim)
    copied = frozenset(number for number, text in found if wording(text) == claim)
    return Support("supported", 1.0, copied) if copied else None


def _topic(assertion: Assertion) -> str:
    return f"{assertion.question} {assertion.claim}" if _needs_question(assertion) else assertion.claim


def _pair(assertion: Assertion, source: str) -> tuple[str, str]:
    return source, _topic(assertion)


def _needs_question(assertion: Assertion) -> bool:
    return assertion.among == 1 and is_fragment(assertion.claim)


def _has_other_figure(assertion: Assertion) -> bool:
    """The statements that say the same thing all say it with another number."""
    claim = content(assertion.claim)
    about = claim.distinct - claim.numbers
    texts = [statement.text for passage in assertion.passages for statement in statements(passage)]
    alike = [text for text in texts if len(about) >= 3 and share(about, content(text).distinct) >= 0.9]
    return bool(alike) and all(
        all(missing_numbers(assertion.question, assertion.claim, text)) for text in alike
    )


def _weigh(assertion: Assertion, source: Premise, narrow: list[float], wide: list[float]) -> Support:
    claim = content(assertion.claim)
    given = content("\n".join(assertion.passages)).distinct | content(assertion.question).distinct
    new = claim.distinct - given - _CONNECTIVES
    spoken = {*words(assertion.claim)} - {*words(" ".join(assertion.passages))}
    features = {
        "entailed": fitted.log_odds(max(narrow[ENTAILMENT], wide[ENTAILMENT])),
        "new_words": math.log1p(length(new)),
        "new_number": float(bool(claim.numbers - given)),
        "first_person": float(bool(spoken & _SPEAKER)),
    }
    probability = fitted.probability("support", features)
    same_topic = share(content(_topic(assertion)).distinct, content(source.narrow).distinct) >= 0.6
    denied = same_topic and min(narrow[CONTRADICTION], wide[CONTRADICTION]) >= 1 - 0.1 / assertion.among
    if denied or (features["entailed"] < fitted.log_odds(ENTAILED) and _has_other_figure(assertion)):
        return Support("contradicted", min(probability, 0.5) * probability, source.passages, features)
    least = max(0.2, 0.5 / math.sqrt(assertion.among))
    return Support(
        "supported" if probability >= least else "unsupported", probability, source.passages, features
    )
