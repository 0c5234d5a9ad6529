"""Words, sentences and languages, for scripts with and without spaces."""

import re
import unicodedata

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
UNSPACED = HAN + "\u3040-\u30ff"

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_RUN = re.compile(rf"([{UNSPACED}]+)|[^\W_{UNSPACED}]+")
_SENTENCE_END = re.compile(r"[。！？]+[”’」）]*\s*|(?<!\be\.g)(?<!\bi\.e)[.!?]+[\"'”’)*]*\s+(?![a-z])|\n\s*")
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3040-\u30ff]")


def fold(text: str) -> str:
    """One spelling for text that differs only in case, character width or white space."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words(text: str) -> list[str]:
    """Folded words. Each Chinese or Japanese character counts as one."""
    return _WORD.findall(fold(text))


def terms(text: str) -> list[str]:
    """Search terms: folded words, and character pairs where a script has no spaces."""
    found = []
    for match in _RUN.finditer(fold(text)):
        run = match.group()
        if match.group(1) and len(run) > 1:
            found.extend(run[i : i + 2] for i in range(len(run) - 1))
        else:
            found.append(run)
    return found


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence or line."""
    spans, start = [], 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
        start = end
    return spans


def language(text: str) -> str:
    """An ISO 639-1 code."""
    sample = text[:2000]
    if _KANA.search(sample):
        return "ja"
    if len(_HAN.findall(sample)) * 5 > len(words(sample)):
        return "zh"
    if sample.isascii() and len(sample) < 200:
        return "en"
    import py3langid

    return str(py3langid.classify(sample)[0])
