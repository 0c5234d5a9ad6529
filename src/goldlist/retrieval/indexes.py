"""Ranks texts by their terms (BM25) or by their embeddings, and fuses rankings."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from goldlist.retrieval.vocabulary import search_terms

if TYPE_CHECKING:
    from goldlist.embedding import Vectors

Ranking = dict[int, float]
"""Scores by the text's position, best first."""

_FUSION_CONSTANT = 10
_QUERIES_AT_ONCE = 128


class TermIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        import bm25s

        documents = [search_terms(text) for text in texts]
        self._bm25 = bm25s.BM25() if any(documents) else None
        if self._bm25:
            self._bm25.index(documents, show_progress=False)

    def rank(self, query: str, depth: int) -> Ranking:
        """Only texts that share a term with the query."""
        if not self._bm25 or not (wanted := search_terms(query)):
            return {}
        return {at: score for at, score in best(self._bm25.get_scores(wanted), depth).items() if score > 0}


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
