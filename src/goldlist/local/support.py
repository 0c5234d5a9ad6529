"""Whether passages support a statement: shared wording and NLI, weighed by a fitted model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from goldlist.local.content import content
from goldlist.local.statements import statements

PREMISE_STATEMENTS = 3
PREMISE_WORDS = 90


@dataclass(frozen=True)
class Premise:
    """The few statements of the passages that bear most on a claim."""

    text: str
    passages: frozenset[int]


def premise(claim: str, passages: Sequence[str]) -> Premise:
    """Pick statements one by one, each for the words of the claim that the earlier ones lack."""
    pool = [(number, s.text) for number, passage in enumerate(passages) for s in statements(passage)]
    wanted = content(claim)
    everything = wanted.distinct | wanted.pairs
    held = [(content(text).distinct | content(text).pairs) & everything for _, text in pool]
    rarity = {term: 1 / math.sqrt(1 + sum(term in terms for terms in held)) for term in everything}
    chosen: list[int] = []
    missing, size = set(everything), 0
    while len(chosen) < min(PREMISE_STATEMENTS, len(pool)) and size < PREMISE_WORDS:
        gains = {
            row: math.fsum(rarity[term] * (1 if term in missing else 0.1) for term in terms)
            for row, terms in enumerate(held)
            if row not in chosen
        }
        best = max(gains, key=gains.__getitem__)
        if chosen and not held[best] & missing and len(pool) > PREMISE_STATEMENTS:
            break
        chosen.append(best)
        missing -= held[best]
        size += len(content(pool[best][1]).words) * 2
    return Premise(
        " ".join(pool[row][1] for row in sorted(chosen)), frozenset(pool[row][0] for row in chosen)
    )
