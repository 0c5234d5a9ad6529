"""The [gate] table of goldlist.toml."""

from goldlist.records.base import Record


class GateSettings(Record):
    """When `compare` calls a change a regression."""
