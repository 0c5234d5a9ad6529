"""The [coverage] table of goldlist.toml."""

from pydantic import Field

from goldlist.records.base import Record


class CoverageSettings(Record):
    """What the list should cover."""

    scenarios: list[str] = Field(default_factory=list)
    """What users come for, as in `["billing", "returns"]`. When empty, the log's topics are proposed."""
    min_scenario: int = Field(default=20, ge=0)
    """The fewest cases that a scenario should have."""
    min_difficulty: int = Field(default=30, ge=0)
    """The fewest cases that a difficulty should have."""
    min_type: int = Field(default=10, ge=0)
    """The fewest cases that a type should have, if `[synthesis]` asks for that type."""
