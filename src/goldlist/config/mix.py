"""The [mix] table of goldlist.toml."""

from typing import Self

from pydantic import Field, model_validator

from goldlist.records.base import Record


class MixSettings(Record):
    """Shares of the pool by source. When one source is missing or short, the others fill in."""

    log: float = Field(default=60, ge=0)
    """Questions sampled from production logs."""
    synthetic: float = Field(default=30, ge=0)
    """Questions written from the documents."""
    expert: float = Field(default=10, ge=0)
    """Cases that experts wrote."""

    @model_validator(mode="after")
    def _not_all_zero(self) -> Self:
        if not self.log + self.synthetic + self.expert:
            raise ValueError("at least one share must be above 0")
        return self
