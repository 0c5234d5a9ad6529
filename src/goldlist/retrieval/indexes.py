"""Ranks texts by their scores or their embeddings, and fuses rankings."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from goldlist.embedding import Vectors

Ranking = dict[int, float]
"""Scores by the text's position, best first."""

_FUSION_CONSTANT = 10
_QUERIES_AT_ONCE = 128


def nearest(queries: "Vectors", vectors: "Vectors", depth: int) -> list[Ranking]:
    blocks = (
        queries[at : at + _QUERIES_AT_ONCE] @ vectors.T for at in range(0, len(queries), _QUERIES_AT_ONCE)
    )
    return [best(row, depth) for block in blocks for row in block]


def best(scores: NDArray[Any], depth: int) -> Ranking:
    """Ties go to the earlier text, so that results repeat."""
    floor = np.partition(scores, -depth)[-depth] if depth < len(scores) else -np.inf
    kept = np.flatnonzero(scores >= floor)
    order = kept[np.argsort(-scores[kept], kind="stable")[:depth]]
    return dict(zip(order.tolist(), scores[order].tolist(), strict=True))


def ordered(scores: Ranking) -> Ranking:
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def fuse(*rankings: Ranking) -> Ranking:
    """Reciprocal rank fusion."""
    fused: Ranking = defaultdict(float)
    for ranking in rankings:
        for rank, at in enumerate(ranking, start=1):
            fused[at] += 1 / (_FUSION_CONSTANT + rank)
    return ordered(fused)
