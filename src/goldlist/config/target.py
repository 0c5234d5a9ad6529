"""The [target] table of goldlist.toml."""

from goldlist.records.base import Record


class TargetSettings(Record):
    """The system under test."""
