"""Chooses which of a log's questions to draw, so that the head and the tail both appear.

The most frequent questions are all taken. The others are grouped into topics, which get draws in proportion
to the square root of their traffic. Within a topic each draw is in proportion to traffic, and successive
draws are spread evenly. So the draws can stop anywhere, as they must when some turn out to be duplicates.
"""

import heapq
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from goldlist.embedding import Vectors
from goldlist.logs.weights import HEAD

_GOLDEN = (5**0.5 - 1) / 2
_DRAWS_A_TOPIC = 3
_MOST_TOPICS = 300
_PATIENCE = 100


@dataclass
class Stratum:
    name: str
    members: NDArray[np.intp]
    queries: float


class Design:
    """`weights` are the questions' traffic, and `known` marks those that are cases already."""

    def __init__(
        self,
        weights: NDArray[np.float64],
        known: NDArray[np.bool_],
        size: int,
        embed: Callable[[Sequence[int]], Vectors],
        rng: np.random.Generator,
    ) -> None:
        self._weights, self._known, self._rng = weights, known, rng
        self._most_draws = _PATIENCE * (size + int(known.sum()))
        head = _head(weights, known, size)
        self._head = Stratum(HEAD, head, float(weights[head].sum()))
        self._topics: list[Stratum] = []
        if len(rest := np.setdiff1d(np.arange(len(weights)), head)):
            slots = size - int((~known[head]).sum())
            count = min(max(slots // _DRAWS_A_TOPIC, 1), _MOST_TOPICS, len(rest))
            for number, members in enumerate(_topics(embed(rest.tolist()), count, rng), 1):
                self._topics.append(
                    Stratum(f"topic-{number}", rest[members], float(weights[rest[members]].sum()))
                )
        self.drawn: dict[int, Stratum] = {}
        self.portions: dict[int, float] = {}
        self._sequence = self._draws()

    def draw(self, wanted: int) -> list[int]:
        """More questions, `wanted` of them not known; fewer when none are left."""
        found = []
        for position, stratum, portion in self._sequence:
            self.portions[position] = self.portions.get(position, 0.0) + portion
            if position not in self.drawn:
                self.drawn[position] = stratum
                found.append(position)
                wanted -= not self._known[position]
            if wanted <= 0 and len(self.drawn) >= len(self._head.members):
                break
        return found

    def _draws(self) -> Iterator[tuple[int, Stratum, float]]:
        for position in self._head.members.tolist():
            yield position, self._head, float(self._weights[position])
        topics = self._topics
        edges = [np.cumsum(self._weights[topic.members]) / topic.queries for topic in topics]
        starts = self._rng.random(len(topics))
        turns = [(0.0, number) for number in range(len(topics))]
        made: Counter[int] = Counter()
        for _ in range(self._most_draws):
            if len(self.drawn) == len(self._weights):
                return
            _, number = heapq.heappop(turns)
            topic = topics[number]
            at = np.searchsorted(edges[number][:-1], (starts[number] + made[number] * _GOLDEN) % 1)
            made[number] += 1
            heapq.heappush(turns, ((made[number] + 0.5) / topic.queries**0.5, number))
            yield int(topic.members[at]), topic, 1.0
        # What so many draws have missed is too rare to matter: take it at its expected number of draws.
        for number, topic in enumerate(topics):
            for position in topic.members.tolist():
                if position not in self.drawn:
                    yield position, topic, made[number] * float(self._weights[position]) / topic.queries


def _head(weights: NDArray[np.float64], known: NDArray[np.bool_], size: int) -> NDArray[np.intp]:
    """The questions that a sample in proportion to traffic would be sure to hold."""
    order = np.argsort(-weights, kind="stable")
    if (~known).sum() <= size:
        return order
    for_tail = size / 2 if (~known).sum() > 2 * size else 1
    slots, remaining, taken = size, float(weights.sum()), 0
    for position in order:
        if weights[position] * slots < remaining or (not known[position] and slots - 1 < for_tail):
            break
        slots -= not known[position]
        remaining -= weights[position]
        taken += 1
    return order[:taken]


def _topics(vectors: Vectors, count: int, rng: np.random.Generator) -> Iterator[NDArray[np.intp]]:
    """The members of each topic, in order along its main axis.

    Centres start as far apart as they can be. Ordinary k-means would put them where the traffic is,
    splitting frequent subjects and lumping rare ones together.
    """
    from scipy.cluster.vq import kmeans2

    centres = [int(rng.integers(len(vectors)))]
    nearest = vectors @ vectors[centres[0]]
    while len(centres) < count:
        centres.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, vectors @ vectors[centres[-1]])
    with warnings.catch_warnings(action="ignore"):  # An empty topic does no harm.
        _, labels = kmeans2(vectors, vectors[centres], iter=3, minit="matrix")
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        spread = vectors[members] - vectors[members].mean(axis=0)
        axis = spread[np.linalg.norm(spread, axis=1).argmax()]
        for _ in range(5):
            axis = spread.T @ (spread @ axis)
            axis /= np.linalg.norm(axis) or 1
        yield members[np.argsort(spread @ axis, kind="stable")]
