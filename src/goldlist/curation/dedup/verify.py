"""Decides whether two questions ask the same: by rules, then by their words, then by the embedding model."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goldlist import progress
from goldlist.curation.dedup import features
from goldlist.curation.dedup.question import parse
from goldlist.curation.dedup.rules import roles_swapped, shared_runs, words_differ
from goldlist.curation.dedup.scorer import Columns, load_scorer
from goldlist.embedding import ENGLISH, MULTILINGUAL, Vectors, load_embedder, unit


class Profile(NamedTuple):
    model: str
    """The model that the language's scorers were fitted with."""
    min_sketch: float
    """How alike the sketches of a candidate pair are at least."""


PROFILES = {"en": Profile(ENGLISH, 0.72), "zh": Profile(MULTILINGUAL, 0.6)}
MIN_MODEL_SIMILARITY = 0.8

_CHUNK = 20_000
_HOPELESS = -3.0

TextPair = tuple[str, str]


class Described(NamedTuple):
    """The pairs that no rule tells apart."""

    positions: list[int]
    columns: Columns
    differing: list[list[str]]


class Verifier:
    """Runs the model on at most `budget` pairs in all: those that their words leave most in doubt."""

    def __init__(self, language: str, budget: int, cache: Path | None = None) -> None:
        self._language = language
        self._budget = budget
        self._cache = cache
        self.unchecked = 0
        """Pairs that were decided by their words, for want of budget."""

    def duplicates(self, pairs: Sequence[TextPair]) -> dict[int, float]:
        """The position and the similarity of each pair that asks the same."""
        positions, columns, differing = self._describe(pairs)
        margins = load_scorer(self._language, "words").margin(columns, differing)
        similarity = columns["sketch"].copy()
        if len(chosen := self._most_in_doubt(margins)):
            seen = model_features(self._language, [pairs[positions[n]] for n in chosen], self._cache)
            known = {name: column[chosen] for name, column in columns.items()} | seen
            margin = load_scorer(self._language, "model").margin(known, [differing[n] for n in chosen])
            margins[chosen] = np.where(seen["similarity"] >= MIN_MODEL_SIMILARITY, margin, -np.inf)
            similarity[chosen] = seen["similarity"]
        return {positions[n]: min(1.0, round(float(similarity[n]), 4)) for n in np.flatnonzero(margins >= 0)}

    def _describe(self, pairs: Sequence[TextPair]) -> Described:
        starts, parts = range(0, len(pairs), _CHUNK), []
        with progress.task("Comparing questions", len(pairs)) as advance:
            for start in starts:
                parts.append(word_features(self._language, pairs[start : start + _CHUNK]))
                advance(min(_CHUNK, len(pairs) - start))
        return Described(
            [start + n for start, part in zip(starts, parts, strict=True) for n in part.positions],
            {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns},
            [words for part in parts for words in part.differing],
        )

    def _most_in_doubt(self, margins: Vectors) -> np.ndarray:
        possible = np.flatnonzero(margins > _HOPELESS)
        # Part of the budget is held back for the pairs that these verdicts bring up.
        allowed = len(possible) if len(possible) <= self._budget else self._budget * 9 // 10
        self._budget -= allowed
        self.unchecked += len(possible) - allowed
        return possible[np.argsort(np.abs(margins[possible]), kind="stable")[:allowed]]


def word_features(language: str, pairs: Sequence[TextPair]) -> Described:
    """Apply the rules to one chunk of pairs, and describe those that pass."""
    read = cache(parse)
    alike: dict[int, features.Pair] = {}
    for position, texts in enumerate(pairs):
        one, other = map(read, sorted(texts))
        if one.words and other.words and not words_differ(one, other):
            runs = shared_runs(one.stems, other.stems)
            if not roles_swapped(one.stems, other.stems, runs):
                alike[position] = features.Pair(one, other, runs)
    columns = features.describe(PROFILES[language].model, list(alike.values()))
    readable = np.isfinite(columns["gaps_high"])
    positions = [position for position, fine in zip(alike, readable, strict=True) if fine]
    return Described(
        positions,
        {name: column[readable] for name, column in columns.items()},
        [sorted(alike[n].one.distinct ^ alike[n].other.distinct) for n in positions],
    )


def model_features(language: str, pairs: Sequence[TextPair], cache: Path | None = None) -> dict[str, Vectors]:
    """How alike the model finds each pair, and how much of the difference one word accounts for.

    A difference that points along one word is a change of subject. One that does not is mostly phrasing.
    """
    texts = [text for pair in pairs for text in pair]
    questions = list(map(parse, texts))
    own = [
        (side, word)
        for side, question in enumerate(questions)
        for word in features.lacking_words(question, questions[side ^ 1])
    ]
    embedder = load_embedder(PROFILES[language].model, [language], cache)
    vectors = embedder.encode([*texts, *(word for _, word in own)])
    ones, others = vectors[: len(texts) : 2], vectors[1 : len(texts) : 2]
    similarity = np.einsum("ij,ij->i", ones, others)
    sides = np.array([side for side, _ in own], np.int64)
    along = np.einsum("ij,ij->i", vectors[len(texts) :], unit(ones - others)[sides // 2])
    shift = np.zeros(len(texts), np.float32)
    np.maximum.at(shift, sides, np.where(sides % 2, -along, along))
    return {
        "similarity": similarity,
        "closeness": -np.log(1.01 - similarity),
        "distance": np.linalg.norm(ones - others, axis=1),
        "shift_high": np.maximum(shift[::2], shift[1::2]),
        "shift_low": np.minimum(shift[::2], shift[1::2]),
    }
