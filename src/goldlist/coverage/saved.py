"""The latest audit, kept so that a report can draw the topics without loading a model."""

from pathlib import Path

from goldlist.coverage.audit import Audit
from goldlist.errors import InputError
from goldlist.workspace import Workspace
from goldlist.workspace.files import read_record, write_record


def save_audit(workspace: Workspace, audit: Audit) -> None:
    write_record(_path(workspace), audit)


def saved_audit(workspace: Workspace) -> Audit | None:
    """None when there is none, or it cannot be read: it is only a cache."""
    try:
        return read_record(_path(workspace), Audit)
    except (OSError, InputError):
        return None


def _path(workspace: Workspace) -> Path:
    return workspace.cache / "coverage.json"
