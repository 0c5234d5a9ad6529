"""The [coverage] table of goldlist.toml."""

from goldlist.records.base import Record


class CoverageSettings(Record):
    """What the list should cover."""
