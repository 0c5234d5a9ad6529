"""The [report] table of goldlist.toml."""

from goldlist.records.base import Record


class ReportSettings(Record):
    """The report of a run."""
