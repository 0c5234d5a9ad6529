"""What every record shares."""

import hashlib
import json
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    """Rejects unknown keys. The docstring under a field is its description in schemas and settings."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)


class Usage(Record):
    """What model requests cost."""

    requests: int = 0
    stored: int = 0
    """Replies that were read from the store, at no cost."""
    prompt_characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0.0
    """Null when a model has no known price."""

    def __add__(self, other: "Usage") -> "Usage":
        pairs = {name: (value, getattr(other, name)) for name, value in self}
        return Usage.model_validate(
            {name: None if None in pair else sum(pair) for name, pair in pairs.items()}
        )


class Summary(Record):
    """What a command did. `--json` prints it and the Python API returns it."""

    status: Literal["done", "failed", "incomplete"] = "done"
    """Exit status 0, 1 (a gate or check failed) or 3."""
    notes: list[str] = Field(default_factory=list)
    next: str | None = None
    """The command to type next."""


def digest(value: object, length: int = 16) -> str:
    """A stable hash of any JSON value."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:length]
