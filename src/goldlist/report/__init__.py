"""The report of a run: its figures, and their HTML and Markdown forms."""

from pathlib import Path

from goldlist.report.build import build_report
from goldlist.report.forms import html
from goldlist.report.model import Report
from goldlist.report.wording import Language
from goldlist.workspace import Workspace
from goldlist.workspace.files import write_text

__all__ = ["Report", "make_report", "write_report"]

_NAME = "report.html"


def write_report(folder: Path, workspace: Workspace | None) -> Path:
    """Write report.html into a run's folder."""
    make_report(folder, workspace)
    return folder / _NAME


def make_report(
    folder: Path,
    workspace: Workspace | None,
    *,
    out: Path | None = None,
    language: Language | None = None,
    against: Path | None = None,
) -> Report:
    """Write the page to `out` or into the run's folder, and return its figures."""
    report, outcomes = build_report(folder, workspace, language=language, against=against)
    report.path = str(out or folder / _NAME)
    write_text(Path(report.path), html(report, outcomes))
    return report
