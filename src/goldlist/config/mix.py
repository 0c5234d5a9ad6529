"""The [mix] table of goldlist.toml."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from goldlist.records.base import Record

Share = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class MixSettings(Record):
    """Shares of the pool by source. When one source is missing or short, the others fill in."""

    log: Share = 60.0
    """Questions sampled from production logs."""
    synthetic: Share = 30.0
    """Questions written from the documents."""
    expert: Share = 10.0
    """Cases that experts wrote."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        """A default is in per cent, and would swamp or skew shares that were written on another scale."""
        given = [share for name, share in self if name in self.model_fields_set]
        unset = [name for name, _ in self if name not in self.model_fields_set]
        if math.isclose(sum(given), 100) or (math.isclose(sum(given), 1) and max(given) < 1):
            for name in unset:
                setattr(self, name, 0.0)
        elif any(given) and unset and not math.isclose(self.log + self.synthetic + self.expert, 100):
            raise ValueError(f"set {' and '.join(unset)} too, or make the shares add up to 100")
        if not self.log + self.synthetic + self.expert:
            raise ValueError("at least one share must be above 0")
        return self
