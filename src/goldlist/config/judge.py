"""The [judge] table of goldlist.toml."""

from goldlist.records.base import Record


class JudgeSettings(Record):
    """How replies are scored."""
