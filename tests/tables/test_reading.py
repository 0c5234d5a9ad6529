import gzip
import json
import zipfile

import pytest
import xlsxwriter

from goldlist.errors import InputError
from goldlist.tables import BadRow, Columns, decode, limits, read_rows

CLEAN = "question,answer\nHow do I pay?,By card\n如何退款？,七天内可以退款\n"
EXPECTED = [("How do I pay?", "By card"), ("如何退款？", "七天内可以退款")]
OBJECTS = [{"question": question, "answer": answer} for question, answer in EXPECTED]
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in OBJECTS)
BY_COLUMN = {name: [item[name] for item in OBJECTS] for name in OBJECTS[0]}


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def pairs(path):
    columns = Columns()
    return [(columns.text(row, "question"), columns.text(row, "answer")) for row in read_rows(path)]


SAVED = {
    "semicolons.csv": CLEAN.replace(",", ";"),
    "declared.csv": "sep=|\n" + CLEAN.replace(",", "|"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "gbk.csv": CLEAN.encode("gbk"),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
    "commas.txt": CLEAN,
    "padded.csv": CLEAN.replace("card", "card\0\0"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "title.csv": "Questions,\nDate:,2026-03-01\n,\n" + CLEAN,
    "gaps.csv": CLEAN.replace("\n", ",,\r\n,,,\r\n"),
    "joined.csv": CLEAN.replace("By card\n", "By card\n\ufeffquestion,answer\n"),
    "spaced.csv": CLEAN.replace(",By card", ', "By card"'),
    "names.csv": CLEAN.replace("question,answer", " User Input (required) ,RESPONSE:"),
    "chinese.csv": CLEAN.replace("question,answer", "问题,回答"),
    "packed.CSV.gz": gzip.compress(CLEAN.encode()),
    "rotated.jsonl.1": LINES,
    "dated.log-20260301.gz": gzip.compress(LINES.encode()),
    "hourly.log.2026-03-01_10": LINES,
    "powershell.jsonl": LINES.encode("utf-16"),
    "lines.json": LINES,
    "list.jsonl": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"meta": {"n": 2}, "data": OBJECTS}),
    "columns.json": json.dumps(BY_COLUMN),
    "pandas.json": json.dumps({name: dict(enumerate(cells)) for name, cells in BY_COLUMN.items()}),
    "groups.yaml": "".join(f"g{n}:\n- question: {q}\n  answer: {a}\n" for n, (q, a) in enumerate(EXPECTED)),
    "splits.json": json.dumps(
        {"authors": [{"name": "Al"}], "a": {"rows": OBJECTS[:1]}, "b": {"rows": OBJECTS[1:]}}
    ),
    "keyed.json": json.dumps(
        {f"n{n}": {**item, "evidence": [{"quote": "So."}]} for n, item in enumerate(OBJECTS)}
    ),
    "cases.yaml": "cases:\n" + "".join(f"- question: {q}\n  answer: {a}\n" for q, a in EXPECTED),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(file, name):
    assert pairs(file(name, SAVED[name])) == EXPECTED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("≥ 5", "utf-8"),
        ("It’s £5 at the café", "cp1252"),
        ("How do I pay by card,approve\n" * 50 + "What is it,不通过\n", "gbk"),
        ("問題,答案\n如何申請退款？,七天內可以退款\n", "big5"),
        ("How do I pay by card,It’s on the Billing page\n", "cp1252"),
        ("What is the footer,© 2026 Cairn\nHow many,5 × 3\n", "cp1252"),
        ("Is it fine,“Team” 😀\n如何退款？,是\n", "utf-16"),
    ],
)
def test_decode(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "a.csv") == text


def test_one_column_is_not_split_at_its_commas_or_semicolons(file):
    assert pairs(file("a.csv", "question\nOne; or two?\nThis|that\n")) == [
        ("One; or two?", None),
        ("This|that", None),
    ]
    assert pairs(file("a.txt", "One, or two?\n\nThree\n")) == [("One, or two?", None), ("Three", None)]


def test_quotes_in_tab_separated_text_are_kept(file):
    assert pairs(file("a.tsv", 'question\tanswer\n"Sync" means what?\tA 5" disk\n')) == [
        ('"Sync" means what?', 'A 5" disk')
    ]


def test_yaml_scalars_mean_what_was_typed(file):
    path = file(
        "a.yaml", "- {question: a, answer: no}\n- {question: b, answer: 3.10}\n- {question: c, answer: }"
    )
    assert [answer for _, answer in pairs(path)] == ["no", "3.10", None]


def test_a_workbook_reads_as_it_looks(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Read me").write_column(0, 0, ["Fill in the next sheets."])
        sheet = book.add_worksheet("Billing")
        sheet.merge_range(0, 0, 0, 2, "Our cases")
        sheet.write_row(2, 0, ["Category", "Question", "Answer"])
        sheet.merge_range(3, 0, 4, 0, "billing")
        sheet.write_row(3, 1, ["Days?", 30])
        sheet.write(4, 1, "Discount?")
        sheet.write(4, 2, 0.15, book.add_format({"num_format": "0%"}))
        book.add_worksheet("More").write_column(0, 0, ["问题", "多久？"])
    rows = list(read_rows(tmp_path / "a.xlsx"))
    assert pairs(tmp_path / "a.xlsx") == [("Days?", "30"), ("Discount?", "15%"), ("多久？", None)]
    assert [row.values.get("Category") for row in rows] == ["billing", "billing", None]
    assert [row.number for row in rows] == [0, 1, 2]
    assert rows[1].place.endswith("a.xlsx, sheet Billing, row 5")


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.csv", 'question,answer\n"two\nlines",x\n"secret,y\nlast,z\n', 4),
        ("a.csv", "question,answer\nfirst,x\nsecret, really,y\nlast,z\n", 3),
        ("a.jsonl", '{"question": "first"}\n\n{"question": "secret\n{"question": "last"}', 3),
        ("a.jsonl", '{"question": "first"}\n{"secret": ' + "[" * 999 + '\n{"question": "last"}', 2),
    ],
)
def test_a_bad_row_is_named_not_quoted_and_swallows_no_other(file, name, content, line):
    with pytest.raises(BadRow, match=f"{name}, line {line}: ") as caught:
        list(read_rows(file(name, content)))
    assert "secret" not in str(caught.value)
    bad = []
    rows = list(read_rows(file(name, content), on_bad_row=bad.append))
    assert (len(bad), rows[-1].values["question"], rows[-1].number) == (1, "last", 2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"question\n", "not a workbook"),
        ("a.parquet", b"question\n", "not a Parquet"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "unfinished gzip"),
        ("a.pdf", b"%PDF", "cannot tell the format"),
        ("a.csv", b"\0\1\2\3" * 50, "not text"),
        ("a.csv", "question\nIt’s slow\n".encode() + "A café?".encode("cp1252"), "mixes encodings"),
        ("a.csv", "question\n退款\n".encode() + "A café?".encode("cp1252"), "mixes encodings"),
        ("a.yaml", "question: a\nquestion: b\n", "line 2: a key is repeated"),
        ("a.yaml", "[" * 5000, "nested too deeply"),
        (
            "a.yaml",
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "aliases",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(file, name, content, cause):
    with pytest.raises(InputError, match=cause):
        list(read_rows(file(name, content)))


def test_limits_stop_a_long_line_and_an_archive_that_swells(file, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", limits.MB)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    with pytest.raises(InputError, match="line of over 1 MB"):
        list(read_rows(file("a.csv", "question\n" + "a" * 2 * limits.MB)))
    with pytest.raises(InputError, match="times its size"):
        list(read_rows(file("a.csv.gz", gzip.compress((b"a" * 99_999 + b"\n") * 40))))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", "a" * 2 * limits.MB)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", limits.MB)
    with pytest.raises(InputError, match="unpacks to 2 MB"):
        list(read_rows(tmp_path / "a.xlsx"))


@pytest.mark.parametrize("line", ["a" * 999, "It’s slow"], ids=["ascii", "utf-8"])
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_a_stray_byte_far_into_a_file_loses_only_its_row(file, name, line):
    bad = []
    start = "question\n" * (name == "a.csv") + f"{line}\n" * 1100
    rows = list(read_rows(file(name, start.encode() + b"caf\xe9?\nlast\n"), on_bad_row=bad.append))
    assert [row.values["question"] for row in rows] == [line] * 1100 + ["last"]
    assert len(bad) == 1 and "Save the file as UTF-8" in bad[0].cause
