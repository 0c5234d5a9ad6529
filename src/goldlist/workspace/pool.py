"""data/pool.jsonl and data/rejected.jsonl."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from goldlist.records.case import Case, Rejection
from goldlist.workspace.files import append_records, read_records, write_records
from goldlist.workspace.layout import Workspace


def read_pool(workspace: Workspace) -> list[Case]:
    """Every case, the retired and the rejected included."""
    return read_records(workspace.pool, Case)


@contextmanager
def editing_pool(workspace: Workspace) -> Iterator[dict[str, Case]]:
    """Yield the cases by id under the workspace lock, and save them when the block succeeds."""
    with workspace.lock():
        cases = {case.id: case for case in read_pool(workspace)}
        yield cases
        write_records(workspace.pool, cases.values())


def add_cases(workspace: Workspace, cases: Iterable[Case]) -> list[Case]:
    """Add the cases whose ids are new, and return those."""
    with editing_pool(workspace) as pool:
        return [case for case in cases if pool.setdefault(case.id, case) is case]


def add_rejections(workspace: Workspace, rejections: Iterable[Rejection]) -> None:
    """Record each rejection once."""
    with workspace.lock():
        known = {rejection.model_dump_json() for rejection in read_records(workspace.rejected, Rejection)}
        offered = {rejection.model_dump_json(): rejection for rejection in rejections}
        append_records(workspace.rejected, (item for line, item in offered.items() if line not in known))
