"""manifest.json: what a release holds, and how it differs from the one before."""

from typing import Literal

from pydantic import AwareDatetime, Field

from goldlist.records.base import Record
from goldlist.records.traffic import TrafficSummary


class Change(Record):
    """What happened to one case between two versions."""

    id: str
    kind: Literal["added", "changed", "retired"]
    """`retired` stands for every way of leaving the list; `why` tells which."""
    fields: list[str] = Field(default_factory=list)
    why: str = ""


class Manifest(Record):
    """The description of a release."""

    format: Literal[1] = 1
    version: str
    created: AwareDatetime
    reason: str
    content_hash: str
    """Identifies the whole list: the hash of `hashes`."""
    parent: str | None = None
    parent_hash: str | None = None
    size: int
    counts: dict[str, dict[str, int]]
    """Cases by source, type, difficulty and language."""
    reviewers: dict[str, int]
    """How many of the cases each person approved."""
    corpus_fingerprint: str | None = None
    models: list[str] = Field(default_factory=list)
    """The models that wrote, drafted or checked the cases."""
    traffic: TrafficSummary | None = None
    """What the weights represent, when cases were sampled from a log."""
    quick: list[str] = Field(default_factory=list)
    """The ids of the quick tier."""
    changes: list[Change] = Field(default_factory=list)
    """The differences from the parent."""
    hashes: dict[str, str]
    """The hash of each line of cases.jsonl, by case id and in order."""
    seal: str = ""
    """The hash of the rest of this file."""
