"""Clusters the log's questions into topics, and finds the topics that the list neglects."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from goldlist.embedding import Vectors

Weights = NDArray[np.float64]
Numbers = NDArray[np.intp]

NOWHERE = -1

_TOPICS_PER_ROOT = 1.5
_FEWEST_QUESTIONS = 4
_OUTLIERS = 0.02
_ROUNDING = 1e-4


def cluster(vectors: Vectors, count: int, seed: int, weights: Weights | None = None) -> Vectors:
    """The unit centres of at most `count` clusters, each the nearest to some vector."""
    from sklearn.cluster import KMeans

    count = min(count, len(np.unique(vectors.round(3), axis=0)))
    means = KMeans(count, n_init=3, max_iter=30, random_state=seed % 2**32).fit(
        vectors, sample_weight=weights
    )
    centres: Vectors = means.cluster_centers_ / np.linalg.norm(means.cluster_centers_, axis=1, keepdims=True)
    return centres.take(np.unique(nearest(vectors, centres)[0]), axis=0)


def nearest(vectors: Vectors, others: Vectors) -> tuple[Numbers, Vectors]:
    """For each vector, which of `others` is the most similar, and how similar; -1 twice if there are none."""
    if not len(vectors) or not len(others):
        return np.full(len(vectors), NOWHERE), np.full(len(vectors), -1, np.float32)
    numbers, similarities = [], []
    for start in range(0, len(vectors), 512):
        block = vectors[start : start + 512] @ others.T
        numbers.append(block.argmax(axis=1))
        similarities.append(block.max(axis=1))
    return np.concatenate(numbers), np.concatenate(similarities)


@dataclass(frozen=True)
class TopicMap:
    """The log's distinct questions, each with its traffic, around the centres of their topics."""

    vectors: Vectors
    weights: Weights
    centres: Vectors

    @classmethod
    def fit(cls, vectors: Vectors, weights: Weights, seed: int) -> "TopicMap":
        """Topics are fine enough that one missing intent does not hide behind its neighbours."""
        count = min(round(_TOPICS_PER_ROOT * math.sqrt(len(vectors))), len(vectors) // _FEWEST_QUESTIONS)
        return cls(vectors, weights, cluster(vectors, max(count, 1), seed, np.sqrt(weights)))

    @cached_property
    def members(self) -> list[Numbers]:
        """Of each topic, the most typical first."""
        topic_of, fit = self._placed
        order = np.argsort(-fit, kind="stable")
        return [order[topic_of[order] == topic] for topic in range(len(self.centres))]

    @cached_property
    def shares(self) -> Weights:
        shares: Weights = (
            np.array([self.weights[members].sum() for members in self.members]) / self.weights.sum()
        )
        return shares

    @cached_property
    def near(self) -> float:
        """The similarity of two questions on one topic, in the median topic. It suits any embedder."""
        sums = [(self.vectors[members].sum(axis=0), len(members)) for members in self.members]
        means = [(total @ total - size) / (size * (size - 1)) for total, size in sums if size > 1]
        return float(np.median(means) if means else 1) - _ROUNDING

    def place(self, vectors: Vectors) -> Numbers:
        """The topic of each vector; NOWHERE when it is further from them all than the log's outliers are."""
        topics, fit = nearest(vectors, self.centres)
        return np.where(fit >= np.quantile(self._placed[1], _OUTLIERS) - _ROUNDING, topics, NOWHERE)

    def counts(self, cases: Vectors) -> Numbers:
        topics = self.place(cases)
        return np.bincount(topics[topics != NOWHERE], minlength=len(self.centres))

    def missing(self, counts: Numbers, total: int) -> Numbers:
        """What each topic lacks of its share of `total` cases; nothing when it has half of that share."""
        due = self.shares * total
        return np.where((due >= 1) & (counts < due / 2), np.rint(due) - counts, 0).astype(np.intp)

    def plan(self, cases: Vectors) -> Numbers:
        """The cases to add to each topic, so that none is short in the larger list either."""
        counts, added = self.counts(cases), np.zeros(len(self.centres), np.intp)
        while (more := self.missing(counts + added, len(cases) + int(added.sum()))).any():
            added += more
        return added

    def candidates(self, among: Numbers, cases: Vectors) -> Iterator[int]:
        """The questions `among`, each time the one that brings the most traffic nearer to a case."""
        among = among[self.place(self.vectors[among]) != NOWHERE]
        vectors, weights = self.vectors[among], self.weights[among]
        similarities, reach = vectors @ vectors.T, nearest(vectors, cases)[1]
        taken = np.zeros(len(among), bool)
        while not taken.all():
            gains = np.maximum(similarities - reach, 0) @ weights
            best = int(np.where(taken, -1, gains).argmax())
            taken[best], reach = True, np.maximum(reach, similarities[best])
            yield int(among[best])

    @cached_property
    def _placed(self) -> tuple[Numbers, Vectors]:
        return nearest(self.vectors, self.centres)
