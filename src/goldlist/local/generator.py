"""A small instruction-tuned model that writes short English text."""

from collections.abc import Sequence
from typing import Any

from goldlist.local import runtime

MODEL = "google/flan-t5-base"
PROMPT_TOKENS = 384
REPLY_TOKENS = 32


class _Openings:
    """Forces each row's first tokens. Unlike a decoder prompt, they may differ in length."""

    def __init__(self, forced: Sequence[Sequence[int]]) -> None:
        self._forced = forced

    def __call__(self, written: Any, scores: Any) -> Any:
        step = written.shape[1] - 1
        for row, tokens in enumerate(self._forced):
            if step < len(tokens):
                scores[row, tokens[step]] = float("inf")
        return scores


def write(prompts: Sequence[str], openings: Sequence[str]) -> list[str]:
    """The likeliest reply that starts with each opening. Nothing is sampled, so reruns agree."""
    replies = [""] * len(prompts)
    if not prompts:
        return replies
    loaded = runtime.load(MODEL, "AutoModelForSeq2SeqLM")
    with loaded.running():
        encoded = loaded.tokenizer(list(prompts), truncation=True, max_length=PROMPT_TOKENS)
        forced = loaded.tokenizer(list(openings), add_special_tokens=False)["input_ids"]
        for rows, batch in loaded.batches(encoded, budget=4096):
            opening = _Openings([forced[row] for row in rows])
            tokens = loaded.model.generate(
                **batch, max_new_tokens=REPLY_TOKENS, do_sample=False, logits_processor=[opening]
            )
            texts = loaded.tokenizer.batch_decode(tokens, skip_special_tokens=True)
            for row, text in zip(rows, texts, strict=True):
                replies[row] = text.strip()
    return replies
