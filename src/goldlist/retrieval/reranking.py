"""Scores query and passage together with a cross-encoder."""

from collections.abc import Sequence

from goldlist import progress
from goldlist.local import runtime


def relevance(model: str, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """A score for each (query, passage); higher is more relevant."""
    if not pairs:
        return []
    loaded = runtime.load(model, "AutoModelForSequenceClassification")
    scores = [0.0] * len(pairs)
    with loaded.running(), progress.task("Reranking", len(pairs)) as advance:
        queries, passages = map(list, zip(*pairs, strict=True))
        encoded = loaded.tokenizer(queries, passages, truncation=True, max_length=512)
        for rows, batch in loaded.batches(encoded):
            for row, score in zip(rows, loaded.model(**batch).logits[:, -1].float().tolist(), strict=True):
                scores[row] = score
            advance(len(rows))
    return scores
