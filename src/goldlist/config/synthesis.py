"""The [synthesis] table of goldlist.toml."""

from goldlist.records.base import Record


class SynthesisSettings(Record):
    """Questions written from the documents."""
