"""An extractive reader: the words of a text that answer an English question, if any do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldlist.local import runtime

MODEL = "deepset/roberta-base-squad2"
WINDOW_TOKENS = 384
OVERLAP_TOKENS = 64
QUESTION_TOKENS = 96
ANSWER_TOKENS = 40


@dataclass(frozen=True, slots=True)
class Reading:
    """The best answer in one text; `text` is `context[start:end]`."""

    text: str = ""
    start: int = 0
    end: int = 0
    margin: float = -np.inf
    """The log-odds of this answer against "the text does not say": above 0, the answer is likelier."""


def read(pairs: Sequence[tuple[str, str]]) -> list[Reading]:
    """One reading for each (question, context). A long context is read in overlapping windows."""
    readings = [Reading()] * len(pairs)
    if not pairs:
        return readings
    loaded = runtime.load(MODEL, "AutoModelForQuestionAnswering")
    with loaded.running():
        encoded = loaded.tokenizer(
            [_ending(question, loaded.tokenizer) for question, _ in pairs],
            [context for _, context in pairs],
            truncation="only_second",
            max_length=WINDOW_TOKENS,
            stride=OVERLAP_TOKENS,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        for windows, batch in loaded.batches(encoded):
            output = loaded.model(**batch)
            starts, ends = (x.float().cpu().numpy() for x in (output.start_logits, output.end_logits))
            for row, window in enumerate(windows):
                pair = encoded["overflow_to_sample_mapping"][window]
                reading = _best_span(encoded[window], starts[row], ends[row], pairs[pair][1])
                if reading.margin > readings[pair].margin:
                    readings[pair] = reading
    return readings


def _ending(question: str, tokenizer: Any) -> str:
    """The end of a question too long to share a window with its context: that is where people ask."""
    offsets = tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    return question[offsets[-QUESTION_TOKENS][0] :] if len(offsets) > QUESTION_TOKENS else question


def _best_span(window: Any, starts: NDArray[np.float32], ends: NDArray[np.float32], context: str) -> Reading:
    tokens = [number for number, side in enumerate(window.sequence_ids) if side == 1]
    if not tokens:
        return Reading()
    scores = starts[tokens, None] + ends[None, tokens]
    allowed = np.triu(np.tril(np.ones_like(scores, dtype=bool), ANSWER_TOKENS - 1))
    first, last = np.unravel_index(np.where(allowed, scores, -np.inf).argmax(), scores.shape)
    start, end = window.offsets[tokens[first]][0], window.offsets[tokens[last]][1]
    if not context[start:end].strip():
        return Reading()
    return Reading(context[start:end], start, end, float(scores[first, last] - starts[0] - ends[0]))
