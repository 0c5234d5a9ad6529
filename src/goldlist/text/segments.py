"""Words and sentences, for scripts with and without spaces."""

import re
import unicodedata

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
UNSPACED = HAN + "\u3040-\u30ff"

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_RUN = re.compile(rf"([{UNSPACED}]+)|[^\W_{UNSPACED}]+")
_SENTENCE_END = re.compile(
    r"[。！？]+[”’」）]*\s*"
    r"|[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bSt\.)"
    r"(?<!^\d\.)(?<!^\d\d\.)[\"'”’)*]*\s+(?![a-z\s])"
    r"|\n(?:(?<!.{40}\n)|(?![ \t]*[a-z]))\s*",
    re.MULTILINE,
)


def fold(text: str) -> str:
    """One spelling for text that differs only in case, character width or white space."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")


def words(text: str) -> list[str]:
    """Folded words. Each Chinese or Japanese character counts as one."""
    return _WORD.findall(fold(text))


def terms(text: str) -> list[str]:
    """Search terms: folded words, and character pairs where a script has no spaces."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found: list[str] = []
    for match in _RUN.finditer(fold(text)):
        run = match.group()
        if match.group(1) and len(run) > 1:
            found.extend(run[i : i + 2] for i in range(len(run) - 1))
        else:
            found.append(run)
    return found


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence or line. A long line goes on when the next starts in lower case."""
    spans, start = [], 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
        start = end
    return spans
