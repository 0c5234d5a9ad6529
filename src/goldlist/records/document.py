"""Documents, and the passages that they are split into."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    """The path relative to the corpus root, or the row's id."""
    text: str
    """Markdown or plain text with `\\n` line ends. Spans count its characters."""
    title: str = ""
    language: str = "en"
    page_starts: tuple[int, ...] = ()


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


@dataclass(frozen=True, slots=True)
class Hit:
    passage: Passage
    score: float
