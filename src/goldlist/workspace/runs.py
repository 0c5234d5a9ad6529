"""Run folders: run.json beside results.jsonl."""

from collections.abc import Iterable
from pathlib import Path

from goldlist.errors import InputError
from goldlist.records.run import Result, Run
from goldlist.workspace.files import read_record, read_records, write_record, write_records
from goldlist.workspace.layout import Workspace
from goldlist.workspace.scratch import replacing

RUN_FILES = ("run.json", "results.jsonl", "grades.jsonl")


def write_run(folder: Path, run: Run, results: Iterable[Result]) -> None:
    """A folder that has run.json is whole. A run that it held goes only once the new one is on the disk."""
    with replacing(folder / "run.json") as record, replacing(folder / "results.jsonl") as rows:
        write_record(record, run)
        write_records(rows, results)
        (folder / "run.json").unlink(missing_ok=True)


def read_run(folder: Path) -> tuple[Run, list[Result]]:
    return read_record(folder / "run.json", Run), read_records(folder / "results.jsonl", Result)


def list_runs(workspace: Workspace) -> list[tuple[Path, Run]]:
    """The finished runs and their folders, oldest first."""
    found = [(path.parent, read_record(path, Run)) for path in workspace.runs.glob("[!.]*/run.json")]
    return sorted(found, key=lambda pair: pair[1].started)


def find_run(workspace: Workspace | None, name: str = "latest") -> Path:
    """The folder of a run given by id, by folder, as `latest` or as `baseline`."""
    if workspace and name == "latest":
        if runs := list_runs(workspace):
            return runs[-1][0]
        raise InputError("This workspace has no run yet. Make one: goldlist run")
    if workspace and name == "baseline":
        if (workspace.baseline / "run.json").is_file():
            return workspace.baseline
        raise InputError("No run has been promoted. Promote one: goldlist promote RUN")
    for folder in [*([workspace.runs / name] if workspace else []), Path(name)]:
        if (folder / "run.json").is_file() and (folder / "results.jsonl").is_file():
            return folder
    raise InputError(f"No run '{name}': give a run's id, or a folder with run.json and results.jsonl.")
