"""Bounds that keep a damaged file from using up memory. All lie far above ordinary files."""

from pathlib import Path
from zipfile import ZipFile

from goldlist.errors import InputError

MB = 1 << 20
ROW_CHARACTERS = 32 * MB
"""The longest line, and so the longest field, of a streamed file."""
DOCUMENT_CHARACTERS = 512 * MB
"""The largest JSON file, which is read whole."""
YAML_CHARACTERS = 32 * MB
YAML_VALUES = 5_000_000
"""Once its aliases are expanded."""
NESTING = 200
EXPANSION = 500
"""How many times its size a gzip or Parquet file may unpack to, once it is past `UNPACKED_BYTES`."""
UNPACKED_BYTES = 256 * MB
WORKBOOK_BYTES = 1024 * MB
"""What a workbook may unpack to."""
SHEET_CELLS = 12_000_000
"""Rows times columns up to each sheet's last filled cell, in a workbook that is mostly empty."""
_FILLED_SHARE = 20
_ROW_CELLS = 10
"""A row takes at least the memory of this many cells."""


def unpacked_bytes(path: Path) -> int:
    return max(UNPACKED_BYTES, path.stat().st_size * EXPANSION)


def too_packed(path: Path) -> InputError:
    return InputError(
        f"{path} unpacks to over {EXPANSION} times its size. If that is right, save it without compression."
    )


def check_archive(path: Path, archive: ZipFile) -> None:
    if (size := sum(member.file_size for member in archive.infolist())) > WORKBOOK_BYTES:
        raise InputError(
            f"{path} unpacks to {size // MB:,} MB; the limit is {WORKBOOK_BYTES // MB:,} MB. "
            "Split it, or save it as CSV."
        )


class Extent:
    """Refuses a workbook that a few far cells make vast. Every cell up to them would take memory."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._cells = self._filled = 0

    def check(self, rows: int, columns: int, filled: int) -> int:
        """The workbook's cells with those of one more sheet, of which `filled` are written out."""
        cells = self._cells + rows * max(columns, _ROW_CELLS)
        if cells > max(SHEET_CELLS, _FILLED_SHARE * (self._filled + filled)):
            raise InputError(
                f"{self._path} has a sheet that reaches to row {rows:,} and column {columns:,}, which makes "
                f"over {SHEET_CELLS:,} cells. Delete the stray cells out there, or save it as CSV."
            )
        return cells

    def add(self, rows: int, columns: int, filled: int) -> None:
        self._cells = self.check(rows, columns, filled)
        self._filled += filled
