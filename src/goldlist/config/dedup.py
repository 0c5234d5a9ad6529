"""The [dedup] table of goldlist.toml."""

from typing import Literal

from pydantic import Field

from goldlist.records.base import Record


class DedupSettings(Record):
    """When two questions count as one."""

    match: Literal["meaning", "text"] = "meaning"
    """`meaning` merges verified paraphrases. `text` merges only repeats, and needs no model."""
    min_similarity: float = Field(default=0.0, ge=0, le=1)
    """Keep a verified pair apart when its similarity is below this. Raise it to merge less."""
    thorough_up_to: int = Field(default=35_000, ge=0)
    """Beyond this many distinct questions, the model checks only the likeliest pairs, to save time."""
