"""How a case was drawn from a log."""

from goldlist.records.base import Record


class Draw(Record):
    """One selection of a question from one log window."""

    window: str
    stratum: str
    count: int
    """How often the question was asked in the window."""
