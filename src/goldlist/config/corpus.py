"""The [corpus] table of goldlist.toml."""

from goldlist.records.base import Record


class CorpusSettings(Record):
    """The documents that the system answers from."""

    path: str | None = None
    """A folder, a file, or a table of `id, text`."""
