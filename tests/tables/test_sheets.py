"""saved/ holds one workbook as LibreOffice 7.4 saves it in each format."""

import shutil
from pathlib import Path

import pytest
import xlsxwriter

from goldlist.tables import Columns, read_rows
from goldlist.tables.sheets.numbers import shown
from tests.tables.workbooks import write_ods

SAVED = Path(__file__).with_name("saved")
SHOWN = {
    "Price?": "$5.00",
    "多少钱？": "¥1,234.50",
    "Discount?": "15%",
    "Code?": "007",
    "Days?": "30",
    "Share?": "0.333333333333333",
    "Version?": "3.10",
    "Since?": "2026-03-01",
    "Two  spaces\nand a line?": "1 1/2",
}


@pytest.mark.parametrize("named", ["xlsx", "xls"])
@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_each_kind_of_workbook_reads_as_it_looks_under_any_name(tmp_path, kind, named):
    rows = list(read_rows(shutil.copy(SAVED / f"cases.{kind}", tmp_path / f"a.{named}")))
    assert {row.values["Question"]: Columns().text(row, "answer") for row in rows} == SHOWN
    assert {row.values["Category"] for row in rows} == {"billing"}
    assert [row.line for row in rows] == list(range(4, 13))


@pytest.mark.parametrize(
    ("number", "pattern", "text"),
    [
        (-5, '"$"#,##0.00', "-$5.00"),
        (-5, r"[$$-409]#,##0.00;[Red]\-[$$-409]#,##0.00", "-$5.00"),
        (-1234.5, r"#,##0.00_);[Red]\(#,##0.00\)", "(1,234.50)"),
        (1234.5, r"#,##0.00\ [$€-407]", "1,234.50 €"),
        (1.005, "0.00", "1.01"),
        (0.155, "0.0%", "15.5%"),
        (2.25, '0.0" GB"', "2.3 GB"),
        (7, 'General"天"', "7天"),
        (1234567, '#,##0,"K"', "1,235K"),
        (5551234, r"000\-0000", "555-1234"),
        (0, '"Yes";;"No"', "No"),
        (-2, "0.00;@", "-2.00"),
        (13812345678, "0.00E+00", 13812345678),
        (0.5, "General", 0.5),
    ],
)
def test_number_formats(number, pattern, text):
    assert shown(number, pattern) == text


def test_the_built_in_accounting_format(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["answer", 1200, -5], book.add_format({"num_format": 44}))
    assert [row.values["answer"] for row in read_rows(tmp_path / "a.xlsx")] == ["$1,200.00", "$(5.00)"]


def test_empty_repeats_that_fill_an_ods_sheet_cost_nothing(tmp_path):
    rest = '<table:table-cell table:number-columns-repeated="16383"/>'
    rows = [
        f"<table:table-row><table:table-cell><text:p>{text}</text:p></table:table-cell>{rest}</table:table-row>"
        for text in ("question", "Why?")
    ]
    empty = f'<table:table-row table:number-rows-repeated="1048574">{rest}</table:table-row>'
    write_ods(tmp_path / "a.ods", "".join(rows) + empty)
    assert [row.values for row in read_rows(tmp_path / "a.ods")] == [{"question": "Why?"}]
