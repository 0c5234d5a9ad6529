"""`goldlist doctor`: finds what would stop a command, and says how to fix it."""

import platform
from pathlib import Path

from pydantic import Field

import goldlist
from goldlist import progress
from goldlist.records.base import Summary, Usage
from goldlist.workflows import doctor_files, doctor_models, doctor_systems
from goldlist.workflows.doctor_finding import Finding, Findings
from goldlist.workflows.doctor_settings import check_settings
from goldlist.workspace import Workspace


class Diagnosis(Summary):
    """Its status is `failed` when a finding's is."""

    findings: list[Finding]
    usage: Usage = Field(default_factory=Usage)


async def doctor(folder: Path = Path(), *, offline: bool = False) -> Diagnosis:
    """Check the settings, files, releases, keys, models and servers of the workspace at or above `folder`.

    Each configured language model gets one tiny request. With `offline`, no server is contacted and the
    target's code is not loaded. Nothing is downloaded but a corpus that is set to a Hugging Face dataset.
    """
    versions = f"goldlist {goldlist.__version__}, Python {platform.python_version()}, {platform.system()}"
    findings = Findings([Finding(subject="installation", detail=versions)])
    usage, notes = Usage(), []
    workspace, broken = check_settings(findings, folder)
    if workspace is None:
        doctor_models.report_keys(findings)
    else:
        # With a table in doubt, a default could stand in for the server that the user meant.
        online = not offline and not broken
        with progress.task("Checking"):
            usage = await _examine(findings, doctor_systems.impatient(workspace), broken, online)
    if broken:
        notes.append("Until the settings are right, no server is contacted and some checks are left out.")
    failed = any(finding.status == "failed" for finding in findings)
    return Diagnosis(
        findings=findings,
        usage=usage,
        notes=notes,
        status="failed" if failed else "done",
        next="goldlist doctor" if failed else _next(workspace),
    )


async def check_workspace(workspace: Workspace, *, offline: bool = False) -> Diagnosis:
    """Check the settings, files, releases, keys, models and servers. With `offline`, contact nothing."""
    return await doctor(workspace.root, offline=offline)


async def _examine(findings: Findings, workspace: Workspace, broken: set[str], online: bool) -> Usage:
    def sound(*tables: str) -> bool:
        return broken.isdisjoint(tables)

    config, languages, usage = workspace.config, set(), Usage()
    doctor_files.check_folder(findings, workspace)
    if sound("corpus"):
        languages |= doctor_files.check_corpus(findings, workspace, online)
    languages |= doctor_files.check_logs(findings, workspace, online)
    doctor_files.check_expert_files(findings, workspace)
    doctor_files.check_releases(findings, workspace)
    if sound("judge", "models"):
        await doctor_systems.check_judging(findings, workspace)
    if sound("models", "llm", "judge"):
        usage = await doctor_models.check_language_models(findings, config, online)
    if sound("models", "embedding"):
        doctor_models.check_local_models(findings, config, languages)
    if sound("target", "corpus", "retrieval"):
        await doctor_systems.check_target(findings, workspace, online)
    if sound("review"):
        doctor_systems.check_argilla(findings, workspace, online)
    if sound("elastic"):
        doctor_systems.check_elastic(findings, workspace, online)
    return usage


def _next(workspace: Workspace | None) -> str | None:
    return "goldlist build --size 30" if workspace and not workspace.pool.is_file() else None
