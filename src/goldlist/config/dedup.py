"""The [dedup] table of goldlist.toml."""

from typing import Literal

from pydantic import Field

from goldlist.records.base import Record


class DedupSettings(Record):
    """When two questions count as one."""

    match: Literal["meaning", "text"] = "meaning"
    """`meaning` merges verified paraphrases. `text` merges only repeats of the same text, and needs no model."""
    min_similarity: float = Field(default=0.0, ge=0, le=1)
    """Keep a verified pair apart when its similarity is below this. Raise it to merge less."""
    model_checks: int = Field(default=4000, ge=0)
    """The most pairs that the embedding model checks in each 100,000 rows; words alone decide the clearest."""
