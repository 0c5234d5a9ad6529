"""Bounds that keep a damaged file from using up memory. All lie far above ordinary files."""

import zipfile
from pathlib import Path

from goldlist.errors import InputError

MB = 1 << 20
ROW_CHARACTERS = 32 * MB
"""The longest line, and so the longest field, of a streamed file."""
DOCUMENT_CHARACTERS = 512 * MB
"""The largest JSON file, which is read whole."""
YAML_CHARACTERS = 32 * MB
NESTING = 200
EXPANSION = 500
"""How many times its size a gzip file may unpack to, once it is past `UNPACKED_BYTES`."""
UNPACKED_BYTES = 256 * MB
WORKBOOK_BYTES = 1024 * MB
"""What a workbook may unpack to."""


def check_archive(path: Path, limit: int = WORKBOOK_BYTES) -> None:
    """Refuse a zip-based file that would unpack to more than `limit` bytes."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > limit:
            raise InputError(
                f"{path} unpacks to {size // MB:,} MB; the limit is {limit // MB:,} MB. "
                "Split it, or save it as CSV."
            )
