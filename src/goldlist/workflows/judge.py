"""`goldlist judge`: score replies that already exist."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from goldlist.config import Config
from goldlist.errors import InputError
from goldlist.judging.asking import new_run_id, start_of
from goldlist.judging.attribution import attribute
from goldlist.judging.evaluation import Evaluator
from goldlist.judging.masking import RowMasker
from goldlist.judging.protocols import Item
from goldlist.judging.targets.recorded import read_answered
from goldlist.records.case import Case
from goldlist.records.run import Attempt, Reply, Result, Run
from goldlist.workflows.review import corpus_if_readable
from goldlist.workflows.run_scoring import RunSummary, conclude, make_evaluator
from goldlist.workflows.session import Session
from goldlist.workspace import Workspace
from goldlist.workspace.files import read_record, write_text
from goldlist.workspace.outputs import check_output
from goldlist.workspace.runs import RUN_FILES


async def judge(
    workspace: Workspace | None,
    file: Path,
    *,
    out: Path,
    judge: str | None = None,
    metrics: str | Sequence[str] | None = None,
    rubrics: str | Sequence[str] | None = None,
    concurrency: int | None = None,
    check: bool = False,
    dry_run: bool = False,
    max_usd: float | None = None,
    batch: bool = False,
) -> RunSummary:
    """Score a table of `question, answer, contexts, ground_truth`, and write a run to the folder `out`.

    It needs no workspace: the judge's replies are then stored under `out`, and a second time is free.
    """
    file, out = Path(file), Path(out)
    _check_folder(out, file, workspace)
    if concurrency is not None and concurrency < 1:
        raise InputError("Concurrency must be 1 or more.")
    answered = read_answered(file)
    config = workspace.config.model_copy(deep=True) if workspace else Config()
    config.llm.concurrency = concurrency or config.llm.concurrency
    home = Workspace(workspace.root if workspace else out, config)

    async with Session(home, max_usd=max_usd, batch=batch) as session:
        evaluator = make_evaluator(session, judge, metrics, rubrics, ready=False)
        notes: list[str] = []
        masker = RowMasker(config.logs, _public_texts(home, answered, notes))
        cases, attempts = _prepare(evaluator, answered, masker)
        if dry_run:
            items = [
                Item(case, a.reply) for case, a in zip(cases, attempts, strict=True) if not a.reply.error
            ]
            usage = evaluator.estimate(items)
            return RunSummary(target=file.name, judge=evaluator.name, cases=len(cases), usage=usage)
        out.mkdir(parents=True, exist_ok=True)
        if not workspace:
            write_text(home.store.parent / ".gitignore", "*\n")
        name = new_run_id()
        results = await evaluator.evaluate(cases, attempts)
        for result, case, (original, _) in zip(results, cases, answered, strict=True):
            result.unredacted_hash = original.content_hash if case != original else None
        attribute(results, evaluator.thresholds, None)
        record = Run(
            id=name,
            started=start_of(name),
            target=file.name,
            judge=evaluator.name,
            prompt_hashes=evaluator.rubric_hashes,
            thresholds=evaluator.thresholds,
            notes=notes,
        )
        summary = conclude(session, out, record, results, None, check)
    if summary.status != "incomplete" and summary.metrics:
        summary.next = f"goldlist calibrate --run {shlex.quote(str(out))}"
    return summary


def _check_folder(out: Path, file: Path, workspace: Workspace | None) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out names a folder.")
    if file.resolve() in ((out / name).resolve() for name in RUN_FILES):
        raise InputError(f"The results would replace {file}. Choose another --out.")
    check_output(out / "report.html", workspace)
    if (out / "run.json").exists():
        held = read_record(out / "run.json", Run)
        if held.version or held.draft:
            raise InputError(f"{out} holds a run of a workspace's list. Choose another --out.")
    else:
        check_output(out / "results.jsonl", workspace)


async def score_replies(session: Session, answered: Sequence[tuple[Case, Reply]]) -> list[Result]:
    """Score replies in memory with the configured judge, in order. Nothing is redacted or written.

    A case that holds only a question gets the reference-free metrics, in one request.
    """
    evaluator = make_evaluator(session)
    numbered = [case.model_copy(update={"id": str(row)}) for row, (case, _) in enumerate(answered)]
    attempts = [
        evaluator.checks.attempt(case, reply) for case, (_, reply) in zip(numbered, answered, strict=True)
    ]
    results = await evaluator.evaluate(numbered, attempts)
    for result, (case, _) in zip(results, answered, strict=True):
        result.id, result.case = case.id, case
    attribute(results, evaluator.thresholds, None)
    return results


def _public_texts(workspace: Workspace, answered: list[tuple[Case, Reply]], notes: list[str]) -> list[str]:
    """The documents or, where there are none, the passages that were retrieved from them."""
    if corpus := corpus_if_readable(workspace, notes, "the names in the passages were kept"):
        return [document.text for document in corpus.documents.values()]
    return list(dict.fromkeys(context.text for _, reply in answered for context in reply.contexts or []))


def _prepare(
    evaluator: Evaluator, answered: list[tuple[Case, Reply]], masker: RowMasker
) -> tuple[list[Case], list[Attempt]]:
    cases, attempts = [], []
    for case, reply in answered:
        attempt = evaluator.checks.attempt(case, reply)
        masked, attempt.reply = masker.both(case, attempt.reply)
        cases.append(masked)
        attempts.append(attempt)
    return cases, attempts
