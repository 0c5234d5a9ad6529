"""What `run`, `judge` and online scoring share: setting up the judges, and closing a run."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from goldlist.config.judge import STANDARD, JudgeSettings
from goldlist.config.models import LOCAL
from goldlist.errors import InputError
from goldlist.judging.bench import Bench
from goldlist.judging.checks import Checks
from goldlist.judging.evaluation import Evaluator
from goldlist.judging.llm_judge import LlmJudge
from goldlist.judging.metrics import METRICS
from goldlist.judging.plan import check_names
from goldlist.judging.protocols import Judge
from goldlist.judging.rubrics import Rubric, load_rubric
from goldlist.records.base import Summary, Usage
from goldlist.records.run import Result, Run
from goldlist.stats.estimates import MOST_FAILURES, Estimate, failure_share, summarize_all
from goldlist.workflows.session import Session
from goldlist.workspace import Workspace
from goldlist.workspace.runs import write_run


class RunSummary(Summary):
    id: str | None = None
    """Null for a dry run."""
    folder: Path | None = None
    report: Path | None = None
    version: str | None = None
    draft: bool = False
    target: str
    judge: str
    cases: int
    metrics: dict[str, Estimate] = Field(default_factory=dict)
    thresholds: dict[str, float] = Field(default_factory=dict)
    below: list[str] = Field(default_factory=list)
    """The metrics whose mean is under its threshold."""
    attribution: dict[str, int] = Field(default_factory=dict)
    target_errors: int = 0
    judge_errors: int = 0
    stale: int = 0
    disagreements: int = 0
    median_latency_s: float | None = None
    usage: Usage = Field(default_factory=Usage)
    """In a dry run, an estimate."""


def names(given: str | Sequence[str] | None) -> list[str]:
    """From a list, or from text with commas."""
    parts = given.replace("，", ",").split(",") if isinstance(given, str) else given or []
    return list(dict.fromkeys(part.strip() for part in parts if part.strip()))


def make_evaluator(
    session: Session,
    judge: str | None = None,
    metrics: str | Sequence[str] | None = None,
    rubrics: str | Sequence[str] | None = None,
    *,
    ready: bool = True,
) -> Evaluator:
    """From the settings, with these in their place. A judge named here stands alone: `a+b` is a panel,
    and `cheap>strong` a cascade. `ready` checks the keys now, before the target is asked."""
    settings = session.config.judge
    changes = {"metrics": names(metrics), "rubrics": names(rubrics)}
    settings = settings.model_copy(update={name: value for name, value in changes.items() if value})
    files = {
        Path(name).name.removesuffix(".toml"): load_rubric(session.prompts, name)
        for name in settings.rubrics
        if name != STANDARD
    }
    tiers = [
        [_make_judge(session, name, list(files.values()), ready) for name in dict.fromkeys(panel)]
        for panel in _tiers(judge, session.config.models.judge, settings)
    ]
    checks = Checks(settings, session.workspace.root)
    evaluator = Evaluator(settings, Bench(tiers, settings.disagreement), files, checks)
    if not rubrics:  # Other rubrics leave the configured ones' thresholds unused, which is no mistake.
        own = [name for rubric in files.values() for name in rubric.metrics]
        check_names("thresholds", settings.thresholds, [*METRICS, *own])
    return evaluator


def _tiers(named: str | None, configured: str, settings: JudgeSettings) -> list[list[str]]:
    if named:
        return [[name.strip() for name in tier.split("+")] for tier in named.split(">")]
    return [*([[settings.first]] if settings.first else []), [configured, *settings.panel]]


def _make_judge(session: Session, name: str, rubrics: list[Rubric], ready: bool) -> Judge:
    if name != LOCAL:
        llm = session.gateway.model(name)
        if ready:
            llm.ready()
        return LlmJudge(llm, session.prompts, rubrics)
    if rubrics:
        raise InputError("A rubric needs a language model: give --judge anthropic:MODEL or openai:MODEL.")
    from goldlist.judging.local.judge import LocalJudge

    return LocalJudge()


def conclude(
    session: Session, folder: Path, run: Run, results: list[Result], workspace: Workspace | None, check: bool
) -> RunSummary:
    """Write the run and its report, and sum it up."""
    from goldlist.report import write_report

    run.usage, run.prompt_hashes = session.gateway.usage, session.prompts.hashes | run.prompt_hashes
    refused = [result for result in results if result.reply and result.reply.error]
    unjudged = [r for r in results if any(not e.startswith("target:") for e in r.errors.values())]
    run.notes += _notes(results, refused, unjudged, session.gateway.stopped)
    write_run(folder, run, results)
    metrics = summarize_all(results)
    below = [
        name
        for name, least in run.thresholds.items()
        if name in metrics and (mean := metrics[name].mean) is not None and round(mean, 9) < least
    ]
    current = [result for result in results if not result.stale]
    latencies = sorted(
        r.reply.latency_s for r in results if r.reply and r.reply.latency_s and not r.reply.error
    )
    unscored = all(estimate.mean is None for estimate in metrics.values())
    incomplete = session.gateway.stopped or unscored or failure_share(results) > MOST_FAILURES
    return RunSummary(
        status="incomplete" if incomplete else "failed" if check and below else "done",
        notes=[*run.notes, *(["No case got a score."] if unscored else [])],
        id=run.id,
        folder=folder,
        report=write_report(folder, workspace),
        version=run.version,
        draft=run.draft,
        target=run.target,
        judge=run.judge,
        cases=len(results),
        metrics=metrics,
        thresholds=run.thresholds,
        below=below,
        attribution=dict(
            Counter(result.attribution for result in current if result.attribution).most_common()
        ),
        target_errors=len(refused),
        judge_errors=len(unjudged),
        stale=len(results) - len(current),
        disagreements=sum(bool(result.disagreements) for result in results),
        median_latency_s=latencies[len(latencies) // 2] if latencies else None,
        usage=run.usage,
    )


def _notes(
    results: list[Result], refused: list[Result], unjudged: list[Result], stopped: str | None
) -> list[str]:
    notes, total = [], len(results)
    if stopped:
        notes.append(f"Stopped early: {stopped} The same command goes on from here.")
    if refused:
        cause = Counter(result.reply.error for result in refused if result.reply).most_common(1)[0][0]
        notes.append(
            f"The system gave no reply to {len(refused)} of {total} cases; they score 0. Most often: {cause}"
        )
    if unjudged and not stopped:
        cause = next(iter(unjudged[0].errors.values())).partition(" | ")[0]
        notes.append(
            f"The judge failed on {len(unjudged)} of {total} cases; `errors` says why. The first: {cause}"
        )
    if stale := sum(result.stale for result in results):
        notes.append(f"{stale} of {total} cases are stale and left out of the means. See: goldlist stale")
    if unlabelled := sum(not result.case.labelled for result in results if result.case):
        notes.append(f"{unlabelled} of {total} cases have no reference, so they get no correctness.")
    skipped = [r for r in results if r.case and r.case.labelled and r.scores.get("correctness", 0) is None]
    if beyond := sum("correctness" not in result.errors for result in skipped):
        notes.append(f"{beyond} of {total} cases have only criteria, which take a language model as judge.")
    replies = [result.reply for result in results if result.reply and not result.reply.error]
    if replies and all(reply.contexts is None for reply in replies):
        notes.append("No reply came with passages, so faithfulness and retrieval were not scored.")
    if (
        replies
        and not any(r.tool_calls for r in replies)
        and any(r.case and r.case.tool_calls for r in results)
    ):
        notes.append(
            "Some cases expect tool calls, and no reply reported any. See `tool_calls` under [target]."
        )
    return notes
