"""The [reflow] table of goldlist.toml."""

from goldlist.records.base import Record


class ReflowSettings(Record):
    """Which production failures become cases."""
