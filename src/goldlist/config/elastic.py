"""The [elastic] table of goldlist.toml."""

from goldlist.records.base import Record


class ElasticSettings(Record):
    """Elasticsearch or OpenSearch."""
