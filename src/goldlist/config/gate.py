"""The [gate] table of goldlist.toml."""

from pydantic import Field

from goldlist.records.base import Record


class GateSettings(Record):
    """When `compare` calls a change a regression."""

    metrics: list[str] = Field(default=["correctness", "faithfulness"], min_length=1)
    """The metrics that can fail the gate."""
    max_drop: float = Field(default=0.05, ge=0, lt=1)
    """A drop fails the gate when it is significant and larger than this."""
