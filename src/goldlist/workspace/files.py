"""Reads and writes goldlist's own files so that a kill or a full disk leaves none half written."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from goldlist.errors import InputError, explain
from goldlist.workspace.scratch import replacing

M = TypeVar("M", bound=BaseModel)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_record(path: Path, record: BaseModel) -> None:
    write_text(path, record.model_dump_json(indent=2) + "\n")


def jsonl(records: Iterable[BaseModel]) -> str:
    return "".join(record.model_dump_json() + "\n" for record in records)


def write_records(path: Path, records: Iterable[BaseModel]) -> None:
    write_text(path, jsonl(records))


def append_records(path: Path, records: Iterable[BaseModel]) -> None:
    """Add all of the records or none. The caller holds the workspace lock."""
    if added := jsonl(records):
        before = _read(path).rstrip("\n") if path.exists() else ""
        write_text(path, f"{before}\n{added}" if before else added)


def read_record(path: Path, model: type[M]) -> M:
    return _parse(_read(path), model, str(path))


def read_records(path: Path, model: type[M]) -> list[M]:
    """The rows of a JSONL file; none if it does not exist yet."""
    if not path.exists():
        return []
    lines = enumerate(_read(path).split("\n"), start=1)
    return [_parse(line, model, f"{path}, line {number}") for number, line in lines if line.strip()]


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 (byte {error.start}). Save it as UTF-8.") from None


def _parse(text: str, model: type[M], place: str) -> M:
    if text.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        raise InputError(f"{place}: a git conflict marker. Keep both sides' lines and delete the markers.")
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{place}: {explain(error)}") from None
