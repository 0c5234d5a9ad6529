"""A small instruction-tuned model that writes short English text."""

from collections.abc import Sequence

from goldlist.local import runtime

MODEL = "google/flan-t5-base"
PROMPT_TOKENS = 384


class Generator:
    name = MODEL

    def write(self, prompts: Sequence[str], max_tokens: int = 32) -> list[str]:
        """The likeliest reply to each prompt. Nothing is sampled, so a rerun writes the same."""
        replies = [""] * len(prompts)
        if not prompts:
            return replies
        loaded = runtime.load(self.name, "AutoModelForSeq2SeqLM")
        with loaded.running():
            encoded = loaded.tokenizer(list(prompts), truncation=True, max_length=PROMPT_TOKENS)
            for rows, batch in loaded.batches(encoded, budget=4096):
                tokens = loaded.model.generate(**batch, max_new_tokens=max_tokens, do_sample=False)
                texts = loaded.tokenizer.batch_decode(tokens, skip_special_tokens=True)
                for row, text in zip(rows, texts, strict=True):
                    replies[row] = text.strip()
        return replies
