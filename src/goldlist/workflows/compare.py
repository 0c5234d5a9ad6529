"""`compare` and `promote`: the regression gate and its baseline."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from goldlist.config.gate import GateSettings
from goldlist.errors import InputError
from goldlist.records.base import Summary
from goldlist.records.run import Result, Run
from goldlist.report.gate import gate_junit, gate_markdown
from goldlist.stats.comparison import Comparison, compare_results, mismatch, redefined
from goldlist.stats.estimates import MOST_FAILURES, failure_share
from goldlist.stats.notation import percent
from goldlist.workspace import Workspace
from goldlist.workspace.files import write_text
from goldlist.workspace.outputs import check_output
from goldlist.workspace.runs import RUN_FILES, find_run, read_run, write_run

_STATUS: dict[str, Literal["done", "failed", "incomplete"]] = {
    "pass": "done",
    "regression": "failed",
    "inconclusive": "incomplete",
}


class CompareSummary(Summary, Comparison):
    baseline: str
    candidate: str


class PromoteSummary(Summary):
    id: str
    folder: Path


def compare(
    workspace: Workspace | None,
    *,
    baseline: str | Path = "baseline",
    candidate: str | Path = "latest",
    metrics: Sequence[str] = (),
    markdown: str | Path | None = None,
    junit: str | Path | None = None,
) -> CompareSummary:
    """Compare two runs, given by id or folder, case by case.

    The status is `failed` for a regression, and `incomplete` when the runs cannot settle it.
    """
    if not workspace and baseline == "baseline" and not Path(baseline).is_dir():
        raise InputError("There is no workspace here. Name two runs' folders: goldlist compare OLD NEW")
    folders = [find_run(workspace, str(name)) for name in (baseline, candidate)]
    taken = {(folder / name).resolve() for folder in folders for name in RUN_FILES}
    outputs = [(Path(out), render) for out, render in ((markdown, gate_markdown), (junit, gate_junit)) if out]
    for out, _ in outputs:
        if check_output(out, workspace).resolve() in taken:
            raise InputError(f"{out} is a run's own file, or is named twice. Choose another name.")
        taken.add(out.resolve())
    (old, old_results), (new, new_results) = map(read_run, folders)
    gate = workspace.config.gate if workspace else GateSettings()
    gate = gate.model_copy(update={"metrics": list(metrics or gate.metrics)})
    if cause := mismatch(old, new, gate.metrics):
        raise InputError(f"Cannot compare: {cause}. Score both systems in the same way.")
    scored = {name for result in (*old_results, *new_results) for name in result.scores}
    if unknown := set(gate.metrics) - scored - set(GateSettings().metrics):
        raise InputError(
            f"Neither run has the metric {min(unknown)}. They have: {', '.join(sorted(scored))}."
        )
    comparison = compare_results(old_results, new_results, gate, without=redefined(old, new))
    summary = CompareSummary(
        **dict(comparison),
        baseline=old.id,
        candidate=new.id,
        status=_STATUS[comparison.verdict],
        notes=[*_notes(old, new, comparison), *_gaps(old_results, new_results, new, comparison, gate)],
        next=_next(str(baseline), str(candidate), new, comparison) if workspace else None,
    )
    for out, render in outputs:
        write_text(out, render(comparison, old, new, summary.notes))
    return summary


def promote(workspace: Workspace, run: str | Path = "latest") -> PromoteSummary:
    """Make a run the baseline that `compare` uses. Commit data/baseline so that CI has it."""
    folder = find_run(workspace, str(run))
    record, results = read_run(folder)
    if (share := failure_share(results)) > MOST_FAILURES:
        raise InputError(
            f"{percent(share, MOST_FAILURES)} of the cases of run {record.id} failed. Promote a complete run."
        )
    with workspace.lock():
        if folder.resolve() != workspace.baseline:
            (workspace.baseline / "report.html").unlink(missing_ok=True)  # It shows the run before.
            write_run(workspace.baseline, record, results)
    notes = ["This run used the unreviewed pool."] * record.draft
    notes += ["This run has only the quick tier, so a full run is compared on those cases alone."] * (
        record.tier == "quick"
    )
    return PromoteSummary(id=record.id, folder=workspace.baseline, notes=notes, next="git add data/baseline")


def _notes(old: Run, new: Run, comparison: Comparison) -> list[str]:
    notes = ["A run used the unreviewed pool (DRAFT)."] if old.draft or new.draft else []
    if old.id == new.id and old.started == new.started:
        notes.append("The baseline and the candidate are the same run.")
    if old.version != new.version:
        notes.append(f"The lists differ ({old.version or 'draft'}, {new.version or 'draft'}).")
    if comparison.unpaired:
        notes.append(f"Left out as new, changed or stale: {comparison.unpaired} of the candidate's cases.")
    if names := redefined(old, new):
        notes.append(f"Left out, since their [judge] settings differ: {', '.join(names)}.")
    return notes


def _gaps(
    before: list[Result], after: list[Result], new: Run, comparison: Comparison, gate: GateSettings
) -> Iterator[str]:
    """What a pass does not vouch for."""
    if new.tier == "full" and (lacking := len(before) - len(after)) > 0:
        yield f"The candidate lacks {lacking:,} of the baseline's cases."
    for name in gate.metrics:
        if name not in comparison.metrics and any(result.scores.get(name) is not None for result in after):
            yield f"{name} was not gated: the baseline has no score on it for these cases."


def _next(baseline: str, candidate: str, new: Run, comparison: Comparison) -> str | None:
    name = new.id if candidate == "latest" else shlex.quote(candidate)
    if comparison.verdict == "pass":
        return f"goldlist promote {name}" if new.tier == "full" else None
    if comparison.verdict == "regression" or comparison.obstacles:
        return f"goldlist report {name} --against {shlex.quote(baseline)}"
    return "goldlist run" if new.tier == "quick" else "goldlist run --repeats 3"
