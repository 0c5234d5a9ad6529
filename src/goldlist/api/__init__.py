"""The Python API. Each call does what the command of that name does, and returns what `--json` prints."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Concatenate

from goldlist.api.calling import P, R, blocking
from goldlist.parallel import cluster as cluster
from goldlist.records.case import Case
from goldlist.records.run import Result
from goldlist.releases import select_cases
from goldlist.workflows import (
    build,
    calibrate,
    coverage,
    documents,
    elastic_pull,
    elastic_push,
    elastic_workflow,
    export,
    fill,
    importing,
    pairwise,
    purge,
    reflow,
    release,
    release_history,
    report,
    review,
    review_argilla,
    review_sheet,
    run,
    sample,
    stale,
    sweep,
    synth,
)
from goldlist.workflows import compare as comparing
from goldlist.workflows import dedup as deduplicating
from goldlist.workflows import doctor as examining
from goldlist.workflows import init as initializing
from goldlist.workflows import judge as judging
from goldlist.workspace import Workspace
from goldlist.workspace.runs import find_run, read_run


class Project(Workspace):
    """A workspace, with its commands as methods: `Project("eval").build(size=50)`."""

    def __init__(self, root: str | Path = ".") -> None:
        """Open the workspace at or above `root`."""
        found = Workspace.find(Path(root))
        super().__init__(found.root, found.config)

    def cases(self, version: str | None = None, *, draft: bool = False) -> list[Case]:
        """The cases of a release, the latest by default, or of the unreviewed pool."""
        return select_cases(self, version, draft).cases

    def results(self, run: str | Path = "latest") -> list[Result]:
        """The rows of a run, given by id or folder."""
        return read_run(find_run(self, str(run)))[1]

    doctor = blocking(examining.check_workspace)
    build = blocking(build.build)
    synth = blocking(synth.synth)
    sample = blocking(sample.sample)
    import_cases = blocking(importing.import_cases)
    list_documents = blocking(documents.documents)

    review_export = blocking(review_sheet.review_export)
    review_import = blocking(review_sheet.review_import)
    review_invite = blocking(review_argilla.review_invite)
    review_push = blocking(review_argilla.review_push)
    review_pull = blocking(review_argilla.review_pull)
    review_status = blocking(review.review_status)

    retire = blocking(release.retire)
    release = blocking(release.release)
    purge = blocking(purge.purge)
    log = blocking(release_history.release_log)
    diff = blocking(release_history.release_diff)
    verify = blocking(release_history.verify)
    export = blocking(export.export)

    run = blocking(run.run)
    report = blocking(report.report)
    compare = blocking(comparing.compare)
    promote = blocking(comparing.promote)
    pairwise = blocking(pairwise.pairwise)
    calibrate_export = blocking(calibrate.calibrate_export)
    calibrate_import = blocking(calibrate.calibrate_import)
    calibrate_push = blocking(calibrate.calibrate_push)
    calibrate_pull = blocking(calibrate.calibrate_pull)
    calibrate = blocking(calibrate.calibrate)

    coverage = blocking(coverage.coverage)
    fill = blocking(fill.fill)
    stale = blocking(stale.stale)
    sweep = blocking(sweep.sweep)
    reflow = blocking(reflow.reflow)

    elastic_scores = blocking(elastic_push.elastic_scores)
    elastic_push = blocking(elastic_push.elastic_push)
    elastic_pull = blocking(elastic_pull.elastic_pull)
    elastic_workflow = blocking(elastic_workflow.elastic_workflow)


def init(
    folder: str | Path,
    *,
    docs: str | Path | None = None,
    logs: str | Path | Sequence[str | Path] = (),
    expert: str | Path | Sequence[str | Path] = (),
    model: str | None = None,
) -> Project:
    """Make a workspace and open it. With no `model`, it uses Claude if ANTHROPIC_API_KEY is set."""
    make: Callable[..., initializing.InitSummary] = blocking(initializing.init)
    return Project(make(folder, docs=docs, logs=logs, expert=expert, model=model).root)


def _anywhere(workflow: Callable[Concatenate[Workspace | None, P], R]) -> Callable[P, R]:
    """Like its command, it needs no workspace, and takes the settings of one that it is called in."""

    @wraps(workflow, assigned=("__name__", "__doc__"))
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        return workflow(Workspace.nearest(), *args, **kwargs)

    whole = inspect.signature(workflow)
    call.__dict__["__signature__"] = whole.replace(parameters=list(whole.parameters.values())[1:])
    return call


doctor = blocking(examining.doctor)
dedup = _anywhere(blocking(deduplicating.dedup))
judge = _anywhere(blocking(judging.judge))
compare = _anywhere(blocking(comparing.compare))
