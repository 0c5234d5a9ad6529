"""The [review] table of goldlist.toml."""

from goldlist.records.base import Record


class ReviewSettings(Record):
    """How cases are approved."""
