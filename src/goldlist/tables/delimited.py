"""CSV and TSV, and the mark that keeps a spreadsheet from reading a cell as anything but text."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from goldlist.tables import limits
from goldlist.tables.header import LOOKAHEAD, Cells, find_header, grid_rows
from goldlist.tables.row import BadRow, Row
from goldlist.tables.streams import OTHER_ENCODING, is_decoded, read_lines

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_REWRITTEN = re.compile(
    rf"""'*(?: [\t\r] | \s*[=+\-@＝＋－＠] | \s*(?:
        0\d+ | \d{{12,}} | \d*\.\d*0 | \.\d+ | [\d.]{{1,20}}e[+-]?\d+    # numbers that would lose digits
        | \(?\d[\d.]*[,%)][\d,.%]* | [$€£¥][\d.,]+ | \d+\ \d+/\d+        # amounts and fractions
        | \d{{1,4}}[-/:年月][\d\-/:.\ T年月日]* (?:[ap]m)? | \d\d?\ ?[ap]m | \d\d?\.\d\d?\.\d{{2,4}}
        | {_MONTH}[-\ ]?\d[\d,\ -]* | \d\d?[-\ ]?{_MONTH}[\d,\ -]* | true | false
    )\s*\Z )""",
    re.VERBOSE | re.IGNORECASE,
)
_FORMULA = re.compile(r"['\t\r]|(?!\s*[+-][\d.,]+(?:e[+-]?\d+)?%?\s*\Z)\s*[=+\-@＝＋－＠]", re.IGNORECASE)


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run, or turn into a date or number."""
    return f"'{text}" if _REWRITTEN.match(text) else text


def guard_formula(text: str) -> str:
    """The same, only for text that a spreadsheet would run."""
    return guard(text) if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _REWRITTEN.match(text, 1) else text


def delimited_rows(path: Path, expect: Collection[str]) -> Iterator[Row | BadRow]:
    return grid_rows(read_cells(path, expect), str(path), "line", expect)


def read_cells(path: Path, expect: Collection[str]) -> Iterator[tuple[int, Cells] | BadRow]:
    """The line and the cells of each row that is not empty."""
    usual = "," if ".csv" in map(str.lower, path.suffixes) else "\t"
    csv.field_size_limit(limits.ROW_CHARACTERS)
    lines = read_lines(path)
    start = list(islice(lines, 10 * LOOKAHEAD))
    if start and (declared := re.fullmatch(r'"?sep=(.)"?\s*', start[0], re.IGNORECASE)):
        start[0], separator = "\n", declared[1]
    else:
        separator = max(dict.fromkeys(usual + ",;\t|，"), key=lambda mark: _fit(start, mark, expect, usual))
    return _records(chain(start, lines), separator, str(path))


def _fit(lines: list[str], separator: str, expect: Collection[str], usual: str) -> tuple[int, float, bool]:
    """How well a separator explains the start of a file: by known names, then by even rows."""
    records = islice(_records(lines, separator, ""), LOOKAHEAD)
    rows = [record[1] for record in records if not isinstance(record, BadRow)]
    if not rows:
        return 0, 0.0, False
    header = find_header(rows, expect)
    below = rows[header.position :]
    even = sum(len(cells) == len(below[0]) for cells in below) / len(below)
    return header.known, even * (header.width > 1), separator == usual


def _records(lines: Iterable[str], separator: str, file: str) -> Iterator[tuple[int, Cells] | BadRow]:
    """After a stray quotation mark, reading goes on from the next line, so that it swallows no rows."""
    source = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (text := again.popleft() if again else next(source, None)) is not None:
            taken.append(text)
            yield text

    line = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True):
                joined = "".join(cells)
                if len(cells) > 1 and f'{separator} "' in taken[0] and ' "' in [cell[:2] for cell in cells]:
                    cells = _spaced(taken, separator) or cells
                if not is_decoded(joined):
                    yield BadRow(f"{file}, line {line}", OTHER_ENCODING)
                elif joined.strip(" \t\r\n\xa0\u3000\x1a") and not (
                    len(cells) == 1 and taken[0].startswith("```")
                ):
                    yield line, [unguard(cell) for cell in cells] if "'" in joined else cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            if separator == "\t":  # Most programs that write tabs quote nothing.
                yield line, taken[0].rstrip("\r\n").split("\t")
            else:
                yield BadRow(
                    f"{file}, line {line}",
                    'a quotation mark is not closed. Quote the whole cell, and write "" for each one inside.',
                )
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            line += 1


def _spaced(lines: list[str], separator: str) -> list[str] | None:
    """A typed row with a space between the separator and a quoted cell."""
    try:
        return next(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:
        return None
