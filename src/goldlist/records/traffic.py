"""How a case was drawn from a log, and what traffic a list of cases represents."""

from pydantic import Field

from goldlist.records.base import Record


class Sample(Record):
    """One act of sampling a log window."""

    id: str
    size: int = Field(ge=1)
    """How many distinct questions it drew."""
    queries: int = Field(ge=1)
    """The usable queries in the window."""
    logs: dict[str, int] = Field(default_factory=dict)
    """The last line read under each mark. Files that share a mark are states of one growing log."""
    first: float | None = None
    """The time of the earliest query, in seconds since 1970."""
    last: float | None = None


class Asking(Record):
    """Where in a log a question was asked once."""

    marks: list[str]
    line: int
    time: float | None = None


class Draw(Record):
    """One selection of a question from one log window. It holds all that its weight depends on."""

    window: str
    """The window's dates and a fingerprint of its queries."""
    stratum: str
    """`head` for the most frequent questions, which are all taken, or else a topic."""
    count: int
    """How often the question was asked in the window."""
    portion: float = Field(default=1.0, gt=0)
    """The draws of a stratum divide its traffic in this ratio."""
    stratum_queries: float | None = Field(default=None, gt=0)
    stratum_size: int = Field(default=1, ge=1)
    """How many distinct questions were drawn from the stratum."""
    sample: Sample | None = None
    """Without one, the question stands for its own `count` and no more."""
    marks: list[str] = Field(default_factory=list)
    """With `line` and `time`, places one asking of the question, chosen at random, in its log."""
    line: int = 0
    time: float | None = None
    others: list[Asking] = Field(default_factory=list)
    """More askings of a frequent question, which tell what share of it another sample saw."""


class TrafficSummary(Record):
    """How well the weighted cases stand for production."""

    cases: int
    """Cases with a weight."""
    queries: int
    """Logged queries in the sampled windows; the weights add up to this."""
    represented: float
    """The share of those queries that lie in a stratum with a case."""
    effective_size: float
    """The size of a uniform sample that would be as precise (Kish)."""
    windows: list[str]
