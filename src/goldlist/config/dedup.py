"""The [dedup] table of goldlist.toml."""

from goldlist.records.base import Record


class DedupSettings(Record):
    """When two questions count as one."""
