"""Natural language inference: does one text entail another, contradict it, or neither?"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from goldlist.local import runtime
from goldlist.text import language

ENGLISH = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
LABELS = ("entailment", "neutral", "contradiction")
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)

_STAND_IN = re.compile(r"(?<![A-Za-z])Person([A-Z])(?![A-Za-z])")
_NAMES = """Alden Barlow Corwin Dalton Ellery Farrow Garrick Hollis Ingram Jarvis Keaton Lowell Merrick Norris
    Osborn Prescott Quinlan Radford Sutton Thorne Upton Vance Whitby Xavier Yardley Zeller""".split()

Pair = tuple[str, str]


class Nli:
    """English pairs go to an English model and the others to a multilingual one."""

    def __init__(self) -> None:
        self.known: dict[Pair, NDArray[np.float32]] = {}

    def probabilities(self, pairs: Sequence[Pair]) -> NDArray[np.float32]:
        """For each (premise, hypothesis), the probabilities of entailment, neutral and contradiction.

        The models read 512 tokens of a pair, so split longer texts first.
        """
        by_model: dict[str, list[Pair]] = {}
        for pair in dict.fromkeys(pairs):
            if pair not in self.known:
                name = ENGLISH if language(" ".join(pair)) == "en" else MULTILINGUAL
                by_model.setdefault(name, []).append(pair)
        for name, new in by_model.items():
            self.known.update(zip(new, _classify(name, new), strict=True))
        return np.array([self.known[pair] for pair in pairs], dtype=np.float32).reshape(-1, 3)


def _classify(name: str, pairs: Sequence[Pair]) -> NDArray[np.float32]:
    labels = runtime.load(name, runtime.CLASSIFIER).model.config.id2label
    columns = {label.lower(): number for number, label in labels.items()}
    named = [(_with_names(premise), _with_names(hypothesis)) for premise, hypothesis in pairs]
    odds = np.exp(np.array(runtime.classify(name, named), dtype=np.float32))
    ordered: NDArray[np.float32] = odds[:, [columns[label] for label in LABELS]]
    ordered /= ordered.sum(axis=1, keepdims=True)
    return ordered


def _with_names(text: str) -> str:
    """The models read a redacted reply's `PersonA` as "a person", which anybody is."""
    return _STAND_IN.sub(lambda match: _NAMES[ord(match[1]) - ord("A")], text)
