"""Natural language inference: does one text entail another, contradict it, or neither?"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from goldlist.local import runtime
from goldlist.text import language

ENGLISH = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
LABELS = ("entailment", "neutral", "contradiction")
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)
MAX_TOKENS = 512

Pair = tuple[str, str]


class Nli:
    """With no `name`, English pairs go to an English model and the others to a multilingual one."""

    def __init__(self, name: str | None = None) -> None:
        self.name = name
        self.known: dict[Pair, NDArray[np.float32]] = {}

    def probabilities(self, pairs: Sequence[Pair]) -> NDArray[np.float32]:
        """For each (premise, hypothesis), the probabilities of entailment, neutral and contradiction.

        The models read 512 tokens of a pair, so split longer texts first.
        """
        by_model: dict[str, list[Pair]] = {}
        for pair in dict.fromkeys(pairs):
            if pair not in self.known:
                name = self.name or (ENGLISH if language(" ".join(pair)) == "en" else MULTILINGUAL)
                by_model.setdefault(name, []).append(pair)
        for name, new in by_model.items():
            self.known.update(zip(new, _classify(name, new), strict=True))
        return np.array([self.known[pair] for pair in pairs], dtype=np.float32).reshape(-1, 3)


def _classify(name: str, pairs: Sequence[Pair]) -> NDArray[np.float32]:
    loaded = runtime.load(name, "AutoModelForSequenceClassification")
    columns = {label.lower(): number for number, label in loaded.model.config.id2label.items()}
    found = np.empty((len(pairs), 3), dtype=np.float32)
    with loaded.running():
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        encoded = loaded.tokenizer(premises, hypotheses, truncation=True, max_length=MAX_TOKENS)
        for rows, batch in loaded.batches(encoded):
            found[rows] = loaded.model(**batch).logits.float().softmax(-1).cpu().numpy()
    return found[:, [columns[label] for label in LABELS]]
