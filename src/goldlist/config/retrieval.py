"""The [retrieval] table of goldlist.toml."""

from goldlist.records.base import Record


class RetrievalSettings(Record):
    """How the reference system finds passages."""

    top_k: int = 4
    """Passages per question."""
