"""Past a stated limit a file is refused by name, with little memory."""

import gzip
import re
import zipfile
from functools import partial

import pyarrow
import pytest
import xlsxwriter
import xlwt
from pyarrow import parquet

from goldlist.errors import InputError
from goldlist.tables import limits, read_rows, write_rows
from tests.reliability.processes import Command, goldlist_in, limit_memory
from tests.tables.workbooks import write_ods

MB = limits.MB
CAP = partial(limit_memory, 400 * MB)


def repeated(path, piece, megabytes, start=b""):
    """Members of a gzip file follow each other, so one is packed once."""
    block = piece * (MB // len(piece))
    pack = gzip.compress if path.suffix == ".gz" else bytes
    path.write_bytes(pack(start) + pack(block) * megabytes)


def sparse(path, start):
    with path.open("wb") as out:
        out.write(start * (5 * MB // len(start)))
        out.truncate(4096 * MB)


def zipped(path, member):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, b" " * 1000)
        archive.getinfo(member).file_size = 4000 * MB


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["question", "Why?"])
        sheet.write(1_000_000, 16_000, "stray")


def far_cell_undeclared(path):
    far_cell(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, re.sub(rb'dimension ref="[^"]*"', b'dimension ref="A1"', content))


def far_cells_xls(path):
    book = xlwt.Workbook()
    for number in range(50):
        sheet = book.add_sheet(f"Sheet {number}")
        sheet.write(0, 0, "question")
        sheet.write(65_535, 255, "stray")
    book.save(path)


def repeats_ods(path, rows, columns):
    write_ods(
        path,
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>Why?</text:p>'
        "</table:table-cell></table:table-row>",
    )


def aliases(path):
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    path.write_text("\n".join(["a0: &a0 [x]", *lines]))


FILES = {
    "long_line.jsonl.gz": (lambda path: repeated(path, b"a", 2000, b'{"question": "'), "32 MB"),
    "long_line.csv.gz": (lambda path: repeated(path, b"a", 2000, b"question\n"), "32 MB"),
    "open_quote.csv": (lambda path: repeated(path, b"a" * 99_999 + b"\n", 40, b'question\n"'), "line 2"),
    "large.json": (lambda path: sparse(path, b'[{"question": "Why?"},\n'), "512 MB"),
    "large.json.gz": (lambda path: repeated(path, b'"Why?",\n', 2000, b"[\n"), "MB"),
    "large.yaml": (lambda path: sparse(path, b"- question: Why?\n"), "32 MB"),
    "nested.json": (lambda path: path.write_text("[" * 100_000), "200 levels"),
    "nested.jsonl": (lambda path: path.write_text('{"question":' * 100_000), "200 levels"),
    "nested.yaml": (lambda path: path.write_text("- " * 100_000), "nested"),
    "aliases.yaml": (aliases, "aliases"),
    "expands.xlsx": (lambda path: zipped(path, "xl/sharedStrings.xml"), "1,024 MB"),
    "far_cell.xlsx": (far_cell, "cells"),
    "undeclared.xlsx": (far_cell_undeclared, "cells"),
    "far_cells.xls": (far_cells_xls, "cells"),
    "square.ods": (partial(repeats_ods, rows=1_000_000, columns=90), "cells"),
    "tall.ods": (partial(repeats_ods, rows=10_000_000, columns=1), "cells"),
    "wide.ods": (partial(repeats_ods, rows=1, columns=10**12), "cells"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_table_past_a_limit(copy_of, name):
    root, (make, said) = copy_of("new"), FILES[name]
    make(root / name)
    error = goldlist_in(root, "import", name, status=2, prepare=CAP)["error"]
    assert name in error and said in error
    (root / name).unlink()


@pytest.mark.parametrize("cell", ["history", "tags", "contexts", "tool_calls"])
def test_nesting_inside_a_cell(copy_of, cell):
    root = copy_of("new")
    (root / "cell.csv").write_text(f"question,answer,{cell}\nWhy?,Because.,{'[' * 50_000}{']' * 50_000}\n")
    outcome = Command(root, "import", "cell.csv", "--json", prepare=CAP).wait()
    assert outcome.status == 0 or "cell.csv, line 2" in outcome.document["error"]


def test_documents_past_a_limit_are_skipped_and_the_rest_are_read(copy_of):
    root = copy_of("new")
    docs = root / "sample" / "handbook"
    sparse(docs / "large.md", b"Words. ")
    zipped(docs / "expands.docx", "word/document.xml")
    zipped(docs / "expands.xlsx", "xl/sharedStrings.xml")
    far_cell(docs / "far_cell.xlsx")
    (docs / "nested.html").write_text("<div>" * 5_000 + "Deep text.")
    (docs / "nested.json").write_text("[" * 100_000)
    found = goldlist_in(root, "documents", prepare=CAP)
    (docs / "large.md").unlink()
    assert {"large.md", "expands.docx", "expands.xlsx", "far_cell.xlsx"} <= {
        s["name"] for s in found["skipped"]
    }
    assert "plans.md" in str(found["documents"])


def test_nested_settings(tmp_path):
    (tmp_path / "goldlist.toml").write_text("seed = " + "[" * 100_000)
    assert "goldlist.toml" in goldlist_in(tmp_path, "log", status=2, prepare=CAP)["error"]


@pytest.mark.parametrize("name", ["packed.jsonl.gz", "packed.parquet"])
def test_expansion(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", MB)
    rows = [{"question": "a" * 4 * MB}]
    if name.endswith(".gz"):
        write_rows(tmp_path / name, rows)
    else:
        parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / name, compression="zstd")
    with pytest.raises(InputError, match="500 times its size"):
        list(read_rows(tmp_path / name))


def test_a_format_on_far_cells_is_no_stray_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "bold.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["question", "Why?"])
        sheet.write_blank(1_000_000, 16_000, None, book.add_format({"bold": True}))
    assert [row.values for row in read_rows(tmp_path / "bold.xlsx")] == [{"question": "Why?"}]
