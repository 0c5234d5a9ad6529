"""Reads the text layer of a PDF, page by page."""

import re
from pathlib import Path
from typing import Any

from goldlist.errors import InputError
from goldlist.text import UNSPACED, fold

_HYPHENATION = "\ufffe"
_FULL_LINE = 0.75
_ENDED = re.compile(r"[.!?:。！？：][”’\"')）]*$")
_ITEM = re.compile(r"[•◦▪●\uf0b7*–-]\s|\(?\d{1,3}(?:[.)]\s|、)")
_UNSPACED = re.compile(f"[{UNSPACED}，、；]")


def read_pdf(path: Path) -> list[str]:
    """The text of each page. Wrapped lines are joined, and bookmarked lines become headings."""
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError("encrypted; save a copy without the password") from None
        raise
    with pdf:
        levels = _bookmarks(pdf)
        pages = [
            _unwrap(page.get_textpage().get_text_range(), levels.get(at, {})) for at, page in enumerate(pdf)
        ]
    if not any(pages):
        raise InputError("no text layer, as in a scan; run OCR on it first")
    return pages


def _bookmarks(pdf: Any) -> dict[int, dict[str, int]]:
    """The level of each bookmark's title, by page."""
    levels: dict[int, dict[str, int]] = {}
    for bookmark in pdf.get_toc():
        if (target := bookmark.get_dest()) and (title := fold(bookmark.get_title())):
            levels.setdefault(target.get_index(), {})[title] = min(bookmark.level + 1, 6)
    return levels


def _unwrap(page: str, levels: dict[str, int]) -> str:
    raw = page.splitlines()
    width = max((len(part) for line in raw for part in line.split(_HYPHENATION)), default=0)
    parts: list[str] = []
    wrapped = False
    for line in filter(None, (line.replace(_HYPHENATION, "").strip() for line in raw)):
        if level := levels.get(fold(line)):
            parts += ["\n\n", f"{'#' * level} {line}"]
        elif wrapped and not _ITEM.match(line):
            parts += ["" if _UNSPACED.match(parts[-1][-1]) and _UNSPACED.match(line) else " ", line]
        else:
            parts += ["\n", line]
        wrapped = not level and len(line) >= _FULL_LINE * width and not _ENDED.search(line)
    return "".join(parts).strip()
