"""The [serve] table of goldlist.toml."""

from goldlist.records.base import Record


class ServeSettings(Record):
    """The server for traces and feedback."""
