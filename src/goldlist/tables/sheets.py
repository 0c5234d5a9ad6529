"""Excel and OpenDocument workbooks."""

import datetime
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from goldlist.errors import InputError
from goldlist.tables import limits
from goldlist.tables.columns import field_of
from goldlist.tables.header import LOOKAHEAD, Cells, filled, find_header, grid_rows
from goldlist.tables.row import BadRow, Row

Sheet = list[tuple[int, Cells]]


def sheet_rows(path: Path, expect: Collection[str]) -> Iterator[Row | BadRow]:
    """The rows of every visible sheet of questions, or else of the sheets with the most known columns."""
    sheets = _read(path)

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


def _read(path: Path) -> dict[str, Sheet]:
    from zipfile import BadZipFile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        limits.check_archive(path)
        with path.open("rb") as handle, CalamineWorkbook.from_filelike(handle) as book:
            grids = {
                sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except (CalamineError, BadZipFile):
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


def _value(cell: Any) -> Any:
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else float(f"{cell:.15g}")
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return cell
