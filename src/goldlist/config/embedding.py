"""The [embedding] table of goldlist.toml."""

from goldlist.records.base import Record


class EmbeddingSettings(Record):
    """The model that turns text into vectors."""

    model: str = "auto"
    """A sentence-transformers model or folder; `auto` chooses by language."""
