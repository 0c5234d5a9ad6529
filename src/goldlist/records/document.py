"""Documents, and the passages that they are split into."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    """The path relative to the corpus root, or the row's id."""
    text: str
    """Markdown or plain text with `\\n` line ends. Spans count its characters."""
    title: str = ""
    language: str = "en"
    page_starts: tuple[int, ...] = ()
    """The offset of each page or slide, where the format has them."""


class Skipped(NamedTuple):
    """A file or row that was not read."""

    name: str
    cause: str


@dataclass(frozen=True, slots=True)
class Passage:
    """`text` is `document.text[start:end]`."""

    doc: str
    start: int
    end: int
    text: str
    headings: tuple[str, ...] = ()
    """The heading path, outermost first."""
    language: str = "en"
    page: int | None = None
    """Where the passage starts, counted from 1."""


@dataclass(frozen=True, slots=True)
class Hit:
    passage: Passage
    score: float
    """Orders the hits of one query, and means nothing across queries."""
    similarity: float | None = None
    """The cosine between query and passage; None when the search used no embeddings."""
