"""Bounds that keep a damaged file from using up memory. All lie far above ordinary files."""

import re
import zipfile
from pathlib import Path
from typing import IO

from goldlist.errors import InputError

MB = 1 << 20
ROW_CHARACTERS = 32 * MB
"""The longest line, and so the longest field, of a streamed file."""
DOCUMENT_CHARACTERS = 512 * MB
"""The largest JSON file, which is read whole."""
YAML_CHARACTERS = 32 * MB
NESTING = 200
EXPANSION = 500
"""How many times its size a gzip or Parquet file may unpack to, once it is past `UNPACKED_BYTES`."""
UNPACKED_BYTES = 256 * MB
WORKBOOK_BYTES = 1024 * MB
"""What a workbook may unpack to."""
SHEET_CELLS = 50_000_000
"""Rows times columns up to a sheet's last filled cell. The library takes memory for each, filled or not."""

_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def unpacked_bytes(path: Path) -> int:
    return max(UNPACKED_BYTES, path.stat().st_size * EXPANSION)


def too_packed(path: Path) -> InputError:
    return InputError(
        f"{path} unpacks to over {EXPANSION} times its size. If that is right, save it without compression."
    )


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


def check_extent(path: Path) -> None:
    """Refuse an XLSX file in which a stray cell, far from the rest, makes a sheet vast."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as sheet:
                column, row = _last_cell(sheet)
            if _cells(column, row) > SHEET_CELLS:
                raise InputError(
                    f"{path} has a sheet that reaches to column {column.decode()} and row {row:,}, which is "
                    f"over {SHEET_CELLS:,} cells. Delete the stray cells out there, or save it as CSV."
                )


def _last_cell(sheet: IO[bytes]) -> tuple[bytes, int]:
    """The size that a sheet declares also counts cells that only have a format, so it is an upper bound."""
    piece = sheet.read(MB)
    if (declared := _DIMENSION.search(piece)) and _cells(declared[1], int(declared[2])) <= SHEET_CELLS:
        return declared[1], int(declared[2])
    column, row = b"A", 1
    while piece:
        if found := _FILLED_CELL.findall(piece):
            column = max(column, *{letters for letters, _ in found}, key=lambda letters: _cells(letters, 1))
            row = max(row, int(found[-1][1]))
        piece = piece[-200:] + more if (more := sheet.read(MB)) else b""
    return column, row


def _cells(column: bytes, row: int) -> int:
    width = 0
    for letter in column:
        width = width * 26 + letter - ord("A") + 1
    return width * row
