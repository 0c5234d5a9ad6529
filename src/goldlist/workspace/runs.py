"""Run folders: run.json beside results.jsonl."""

import errno
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from goldlist.errors import InputError
from goldlist.records.run import Result, Run
from goldlist.workspace.files import jsonl, read_record, read_records, write_record, write_text
from goldlist.workspace.layout import Workspace
from goldlist.workspace.scratch import replacing

RUN_FILES = ("run.json", "results.jsonl", "grades.jsonl")
_INCOMING = "run.incoming"
_TRIES = 5


def write_run(folder: Path, run: Run, results: Iterable[Result]) -> None:
    """Two files cannot be replaced in one step, so they arrive together in a folder of their own."""
    rows = jsonl(results)
    for tries_left in reversed(range(_TRIES)):
        _settle(folder)
        try:
            with replacing(folder / _INCOMING) as incoming:
                write_record(incoming / "run.json", run)
                write_text(incoming / "results.jsonl", rows)
            break
        except OSError as error:  # Another command's run may have arrived meanwhile.
            if not (tries_left and error.errno in (errno.ENOTEMPTY, errno.EEXIST)):
                raise
    _settle(folder)


def holds_run(folder: Path) -> bool:
    _settle(folder)
    return (folder / "run.json").is_file()


def _settle(folder: Path) -> None:
    """Move an arrived run into place. Any command may finish this for one that was killed."""
    if (incoming := folder / _INCOMING).is_dir():
        for name in ("results.jsonl", "run.json"):
            with suppress(FileNotFoundError):
                (incoming / name).replace(folder / name)
        with suppress(OSError):
            incoming.rmdir()


def read_run(folder: Path) -> tuple[Run, list[Result]]:
    if holds_run(folder) and not (folder / "results.jsonl").is_file():
        raise InputError(f"{folder} has no results.jsonl. Restore it, and check that git does not ignore it.")
    return read_record(folder / "run.json", Run), read_records(folder / "results.jsonl", Result)


def list_runs(workspace: Workspace) -> list[tuple[Path, Run]]:
    """The finished runs and their folders, oldest first."""
    folders = filter(holds_run, workspace.runs.glob("[!.]*/"))
    found = [(folder, read_record(folder / "run.json", Run)) for folder in folders]
    return sorted(found, key=lambda pair: pair[1].started)


def find_run(workspace: Workspace | None, name: str = "latest") -> Path:
    """The folder of a run given by id, by folder, as `latest` or as `baseline`."""
    if workspace and name == "latest":
        if runs := list_runs(workspace):
            return runs[-1][0]
        raise InputError("This workspace has no run yet. Make one: goldlist run")
    if workspace and name == "baseline":
        if holds_run(workspace.baseline):
            return workspace.baseline
        raise InputError("No run has been promoted. Promote one: goldlist promote RUN")
    for folder in [*([workspace.runs / name] if workspace else []), Path(name)]:
        if holds_run(folder) and (folder / "results.jsonl").is_file():
            return folder
    raise InputError(f"No run '{name}': give a run's id, or a folder with run.json and results.jsonl.")
