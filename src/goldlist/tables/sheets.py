"""Excel and OpenDocument workbooks."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from goldlist.errors import InputError
from goldlist.tables import limits
from goldlist.tables.columns import field_of
from goldlist.tables.header import LOOKAHEAD, Cells, filled, find_header, grid_rows
from goldlist.tables.row import BadRow, Row

Grid = list[list[Any]]
Sheet = list[tuple[int, Cells]]

_PERCENT = re.compile(rb'<xf [^>]*numFmtId="(?:9|10)"|formatCode="[^"]*%"')


def sheet_rows(path: Path, expect: Collection[str]) -> Iterator[Row | BadRow]:
    """The rows of every visible sheet of questions, or else of the sheets with the most known columns."""
    sheets = read_sheets(path)

    def fit(sheet: Sheet) -> tuple[bool, int]:
        header = find_header([cells for _, cells in sheet[:LOOKAHEAD]], expect)
        asks = any(field_of(str(cell)) == "question" for cell in sheet[header.position][1])
        return asks, 0 if asks else header.known

    fits = {name: fit(sheet) for name, sheet in sheets.items()}
    number = 0
    for name, sheet in sheets.items():
        if fits[name] == max(fits.values()):
            file = f"{path}, sheet {name}" if len(sheets) > 1 else str(path)
            for row in grid_rows(sheet, file, "row", expect):
                if isinstance(row, Row):
                    row.number = number
                yield row
                number += 1


def read_sheets(path: Path) -> dict[str, Sheet]:
    """The rows that are not empty, of each visible sheet that has some."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        limits.check_archive(path)
        limits.check_extent(path)
        with path.open("rb") as handle, CalamineWorkbook.from_filelike(handle) as book:
            visible = [
                sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            grids = {name: _grid(book, name, merges=path.suffix.lower() != ".ods") for name in visible}
        _show_percentages(path, grids)
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path} is not a workbook, is damaged or has a password. Save it again as .xlsx or .csv."
        ) from None
    sheets: dict[str, Sheet] = {
        name: [
            (line, [_value(cell) for cell in cells]) for line, cells in enumerate(grid, 1) if filled(cells)
        ]
        for name, grid in grids.items()
    }
    return {name: sheet for name, sheet in sheets.items() if sheet}


def _grid(book: Any, name: str, merges: bool) -> Grid:
    """A cell that is merged down several rows, such as a category, belongs to each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    grid: Grid = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for cells in grid[top + 1 : bottom + 1]:
            if column < len(cells) and filled(cells) and not field_of(str(grid[top][column])):
                cells[column] = grid[top][column]
    return grid


def _show_percentages(path: Path, grids: dict[str, Grid]) -> None:
    """Excel stores a typed `15%` as 0.15, and only the slower library can read a cell's format."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if "xl/styles.xml" not in archive.namelist() or not _PERCENT.search(archive.read("xl/styles.xml")):
            return
    import openpyxl

    with path.open("rb") as handle, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(handle, read_only=True, data_only=True)
        for name, grid in grids.items():
            for cells, formatted in zip(
                grid, book[name].iter_rows(min_row=1, min_col=1) if grid else (), strict=False
            ):
                for column, (value, cell) in enumerate(zip(cells, formatted, strict=False)):
                    if isinstance(value, float) and (cell.number_format or "").endswith("%"):
                        cells[column] = f"{value * 100:.12g}%"


def _value(cell: Any) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else float(f"{cell:.15g}")
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return cell
