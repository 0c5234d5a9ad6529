"""The [reflow] table of goldlist.toml."""

from pydantic import Field

from goldlist.records.base import Record


class ReflowSettings(Record):
    """Which production failures become cases, beside thumbs-down and hand-offs."""

    rephrasings: int = Field(default=2, ge=1)
    """A question failed when the user put it this many more times in a row."""
    scores: list[str] = Field(default=["overall", "correctness", "faithfulness", "answer_relevance"])
    """The online scores, from 0 to 1, that can mark a failure."""
    low_score: float = Field(default=0.5, ge=0, le=1)
    """A score under this marks a failure."""
