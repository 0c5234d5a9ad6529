import csv

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from goldlist.errors import InputError
from goldlist.tables import Columns, read_rows, write_rows

RISKY = ["=1+1", " @SUM(A1)", "+1", "-x", "1-2", "3/4", "007", "3.10", "1e5", "12:30", "Mar 1", "15%", "TRUE"]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet", "yaml", "csv.gz"])
@settings(derandomize=True, deadline=None, max_examples=30)
@example([*RISKY, "'=1", "''3.10", "'quoted'", "a\r\nb", "_x000D_", "<r>a</r>", 'a, "b"', "null", "a;b|c"])
@given(
    st.lists(
        st.text(
            st.characters(exclude_categories=["Cs", "Cc", "Cn"]) | st.sampled_from("\n\t\",'="), min_size=1
        ),
        min_size=1,
        max_size=5,
    )
)
def test_text_reads_back_as_it_was_written(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.mktemp("rows") / f"a.{suffix}"
    rows = [{"id": f"q-{number}", "question": text} for number, text in enumerate(texts)]
    write_rows(path, rows)
    assert [row.values for row in read_rows(path)] == rows


def test_no_cell_is_left_for_a_spreadsheet_to_run_or_rewrite(tmp_path):
    rows = [{"answer": text} for text in [*RISKY, "42", "30 days"]]
    write_rows(tmp_path / "a.csv", rows)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as lines:
        assert [cell for [cell] in csv.reader(lines)] == [
            "answer",
            *(f"'{t}" for t in RISKY),
            "42",
            "30 days",
        ]
    write_rows(tmp_path / "a.xlsx", rows)
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_lists_and_uneven_rows_survive(tmp_path, suffix):
    write_rows(
        tmp_path / f"a.{suffix}", [{"id": 1, "contexts": ["a|b", "c"], "more": {}}, {"id": "x", "tags": "t"}]
    )
    first, second = read_rows(tmp_path / f"a.{suffix}")
    assert Columns().texts(first, "contexts") == ["a|b", "c"]
    assert (Columns().text(first, "id"), Columns().text(second, "tags")) == ("1", "t")


def test_a_cell_too_long_for_excel_is_refused_and_the_old_file_kept(tmp_path):
    write_rows(tmp_path / "a.xlsx", [{"answer": "old"}])
    with pytest.raises(InputError, match="row 2: the answer is longer"):
        write_rows(tmp_path / "a.xlsx", [{"answer": "a" * 40_000}])
    assert [row.values for row in read_rows(tmp_path / "a.xlsx")] == [{"answer": "old"}]


def test_the_users_own_rows_keep_their_dates_and_numbers(tmp_path):
    kept, formulas = (
        ["2026-03-01", "-5", "+1.5e3", "007", "1.50", "'tis"],
        ["=1+1", "-1+A1", " @SUM(A1)", "'=1"],
    )
    rows = [{"answer": text} for text in kept + formulas]
    write_rows(tmp_path / "a.csv", rows, verbatim=True)
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1:] == kept + [f"'{t}" for t in formulas]
    assert [row.values for row in read_rows(tmp_path / "a.csv")] == rows
