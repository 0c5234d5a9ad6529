"""A failure in production that a case stands for."""

from pydantic import Field

from goldlist.records.base import Record


class Incident(Record):
    """What went wrong, redacted, for the reviewer to see."""

    causes: list[str] = Field(default_factory=list)
    users: int = 1
    """How many users were hit."""
    bad_answer: str | None = None
    comment: str | None = None
