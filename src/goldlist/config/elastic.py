"""The [elastic] table of goldlist.toml."""

import re
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from goldlist.records.base import Record

INDEX_PREFIX = "elastic:"


class ElasticSettings(Record):
    """Elasticsearch or OpenSearch. Keys come from ELASTICSEARCH_API_KEY, or _USERNAME and _PASSWORD."""

    url: str | None = None
    """The server, as in https://localhost:9200. Unset, ELASTICSEARCH_URL is used."""
    ca_file: str | None = None
    """The PEM certificate of the authority that signed the servers' certificates, if it is a private one."""
    prefix: str | None = None
    """Starts the names of the indices that goldlist writes. Give each workspace its own."""
    text_field: str | None = None
    """Where an index of yours holds each document's text, as in `page.body`. Usual names are found."""
    inference_id: str | None = None
    """An Elasticsearch inference endpoint. With one, pushed passages are searched as `semantic_text`."""
    kibana_url: str | None = None
    """Kibana, with `/s/SPACE` for a space. Unset, KIBANA_URL is used."""
    connector: str | None = None
    """The id of the Kibana connector that answers in a workflow. Unset, Kibana's default AI connector."""
    judge_connector: str | None = None
    """The connector that judges. Unset, the same one."""
    timeout_s: float = Field(default=120, gt=0)
    """How long one request may take."""

    @field_validator("url", "kibana_url")
    @classmethod
    def _address(cls, url: str | None) -> str | None:
        return check_url(url) if url else None

    @field_validator("prefix")
    @classmethod
    def _index_name(cls, prefix: str | None) -> str | None:
        if prefix and not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,99}", prefix):
            raise ValueError("use lower-case letters, digits, dots, - and _, as in support-eval")
        return prefix


def check_url(url: str) -> str:
    """The address without its last slash. No message quotes it, since it may hold a password."""
    if "@" in url:
        raise ValueError("put the user and password in ELASTICSEARCH_USERNAME and ELASTICSEARCH_PASSWORD")
    try:
        parts = urlsplit(url.strip())
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        whole = False
    if not whole or parts.query or parts.fragment or re.search(r"\s", url.strip()):
        raise ValueError("write an address such as https://localhost:9200")
    return parts.geturl().rstrip("/")
