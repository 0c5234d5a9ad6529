"""Reads a file of cases in whichever form it has."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from goldlist.errors import InputError
from goldlist.interop import public_sets
from goldlist.interop.case_rows import CaseRows
from goldlist.interop.entry import Entry
from goldlist.tables import BadRow, read_rows

_NAMED_ROWS = 10


def read_entries(path: Path, columns: Mapping[str, str], setting: str) -> list[Entry]:
    """All of the file or none of it: a bad row raises an error that names every such row."""
    if path.is_dir():
        with _in_form(str(path), "BEIR"):
            return list(public_sets.beir(path))
    reader = CaseRows(columns, setting)
    entries: list[Entry] = []
    bad: list[BadRow] = []
    for row in read_rows(path, expect=reader.columns.expect, on_bad_row=bad.append):
        if {"content_hash", "verdict"} <= row.values.keys():
            raise InputError(
                f"{path} is a review sheet. Record its verdicts: goldlist review import FILE --reviewer NAME"
            )
        try:
            if not columns and public_sets.is_hotpotqa(row):
                with _in_form(row.place, "HotpotQA"):
                    entries += public_sets.hotpotqa(row)
            elif not columns and public_sets.is_squad(row):
                with _in_form(row.place, "SQuAD"):
                    entries += public_sets.squad(row)
            else:
                entries.append(reader.entry(row))
        except BadRow as error:
            bad.append(error)
    if bad:
        causes = bad if entries else list({error.cause: error for error in reversed(bad)}.values())[::-1]
        named = "".join(f"\n  {error}" for error in causes[:_NAMED_ROWS])
        raise InputError(f"Nothing was imported. Rows of {path} that cannot be read: {len(bad)}.{named}")
    if not entries:
        raise InputError(f"{path} holds no case.")
    return entries


@contextmanager
def _in_form(place: str, name: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        missing = f": it has no {error}" if isinstance(error, KeyError) else ""
        raise BadRow(place, f"not in {name}'s form{missing}.") from None
