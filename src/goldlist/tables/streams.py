"""Turns files into text, with bounded memory."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from goldlist.errors import InputError
from goldlist.tables import limits

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp932", "cp1252")
_SAMPLE_BYTES = limits.MB
_EVIDENCE_BYTES = 4096
"""No more, so that a stray byte further on spoils its row and not the verdict."""
# These bytes read the same in each encoding, yet would outweigh the one Chinese cell of an English sheet.
_LONG_ASCII = re.compile(rb"(?<=[\0-\x7f]{6})(?:[\0-\x7f]{2})++")
_MOJIBAKE = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80|(?:[\xe4-\xe9][\x80-\xbf]{2}){2}")
"""An accent, a curly quote or two Chinese characters in UTF-8, which Windows-1252 would garble."""
_UNDECODED = re.compile("[\udc80-\udcff]")

OTHER_ENCODING = "not in the same encoding as the rest of the file. Save the file as UTF-8."


def encoding_of(data: bytes, name: str) -> str:
    import chardet

    encoding = chardet.detect(
        _LONG_ASCII.sub(b"", data),
        max_bytes=_EVIDENCE_BYTES,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding is None or (encoding == "cp1252" and _MOJIBAKE.search(data)):
        raise InputError(f"{name} is not text, mixes encodings or is in a rare one. Save it as UTF-8.")
    return "utf-8" if encoding == "ascii" else encoding


def decode(data: bytes, name: str) -> str:
    """The text of a file, without a byte-order mark and with `\\n` line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding_of(data, name)).read().removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{name} is cut off or mixes encodings. Save it as UTF-8.") from None


def is_gzip(path: Path) -> bool:
    with path.open("rb") as handle:
        return handle.read(2) == b"\x1f\x8b"


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if is_gzip(path) else path.open("rb") as handle:
            yield cast(IO[bytes], handle)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{path} is a damaged or unfinished gzip file. Copy or export it again.") from None


def file_encoding(path: Path) -> str:
    """Judged by the start of the file."""
    with open_bytes(path) as handle:
        return encoding_of(handle.read(_SAMPLE_BYTES), str(path))


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a file, with their ends."""
    encoding = file_encoding(path)
    allowed = limits.unpacked_bytes(path)
    with open_bytes(path) as handle:
        for line in lines_of(handle, encoding, str(path)):
            if (allowed := allowed - len(line)) < 0:
                raise limits.too_packed(path)
            yield line


def lines_of(handle: IO[bytes], encoding: str, name: str) -> Iterator[str]:
    """Bytes that the encoding lacks become lone surrogates, so that only their row is lost."""
    try:
        with io.TextIOWrapper(handle, encoding, errors="surrogateescape", newline="") as text:
            while line := text.readline(limits.ROW_CHARACTERS):
                if len(line) == limits.ROW_CHARACTERS:
                    raise InputError(
                        f"{name} has a line of over {limits.ROW_CHARACTERS // limits.MB} MB. "
                        "Write one row a line, or name the file .json if it is one JSON document."
                    )
                yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{name} is cut off or mixes encodings. Save it as UTF-8.") from None


def is_decoded(text: str) -> bool:
    return text.isascii() or not _UNDECODED.search(text)


def read_text(path: Path, limit: int) -> str:
    """The size is measured first, so that refusing a file takes no memory."""
    with open_bytes(path) as handle:
        handle.seek(limit)
        if handle.read(1):
            raise InputError(
                f"{path} is over {limit // limits.MB} MB, the limit for a file that is read whole. "
                "Write it as JSONL, one row a line."
            )
        handle.seek(0)
        return decode(handle.read(), str(path))
