"""`init`: a new workspace."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from goldlist.config.models import LOCAL, ModelSettings, check_model_name
from goldlist.errors import InputError
from goldlist.records.base import Summary
from goldlist.shipped import shipped
from goldlist.workspace import Workspace
from goldlist.workspace.files import write_text
from goldlist.workspace.layout import CONFIG_NAME
from goldlist.workspace.pool import GITATTRIBUTES
from goldlist.workspace.settings_file import render_settings

_CLAUDE = ModelSettings(
    writer="anthropic:claude-sonnet-5-6",
    judge="anthropic:claude-sonnet-5-6",
    answerer="anthropic:claude-haiku-5-5",
)
_SOURCE_PREFIXES = ("hf:", "elastic:")


class InitSummary(Summary):
    root: Path
    models: ModelSettings


def init(
    folder: Path,
    *,
    docs: str | Path | None = None,
    logs: Sequence[str | Path] = (),
    expert: Sequence[Path] = (),
    model: str | None = None,
) -> InitSummary:
    """Make a workspace. With no `model`, it uses Claude if ANTHROPIC_API_KEY is set, and else `local`."""
    root = folder.resolve()
    if (root / CONFIG_NAME).exists():
        raise InputError(f"{folder} is a workspace already. Edit its {CONFIG_NAME}, or name another folder.")
    if root.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the workspace.")
    models, notes = _choose_models(model)
    chosen: dict[str, Any] = {"format": 1, "models": models.model_dump()}
    if docs is not None:
        chosen["corpus"] = {"path": _setting(docs, root, "--docs")}
        if _holds_no_file(root, chosen["corpus"]["path"]):
            notes.append(f"{docs} holds no files. Put your documents there before you build.")
    for table, files in (("logs", logs), ("expert", expert)):
        if files:
            chosen[table] = {"files": [_setting(file, root, f"--{table}") for file in files]}
    settings = render_settings(chosen)
    _add_lines(root / ".gitignore", ".goldlist/\n")
    _add_lines(root / ".gitattributes", GITATTRIBUTES)
    if not (guidelines := root / "annotation" / "guidelines.md").exists():
        write_text(guidelines, shipped("annotation/guidelines.md").read_text(encoding="utf-8"))
    write_text(root / CONFIG_NAME, settings)
    workspace = Workspace(root)
    first = "goldlist build --size 30" if docs or logs or expert else "goldlist import FILE"
    return InitSummary(root=root, models=workspace.config.models, notes=notes, next=change_to(root) + first)


def change_to(root: Path) -> str:
    """What to type before a command so that it runs in the workspace."""
    import shlex

    if root == Path.cwd().resolve():
        return ""
    return f"cd {shlex.quote(os.path.relpath(root) if root.is_relative_to(Path.cwd()) else str(root))} && "


def _choose_models(model: str | None) -> tuple[ModelSettings, list[str]]:
    if model is not None:
        try:
            check_model_name(model)
        except ValueError as error:
            raise InputError(f"--model: {error}.") from None
        return ModelSettings(writer=model, judge=model, answerer=model), []
    if os.environ.get("ANTHROPIC_API_KEY", "").strip():
        return _CLAUDE, ["ANTHROPIC_API_KEY is set, so passages and redacted questions will go to Anthropic."]
    return ModelSettings(), [
        f"With no ANTHROPIC_API_KEY the models are `{LOCAL}`: free and private, but they write only English "
        f"factual and how-to questions. For more, name a language model under [models] in {CONFIG_NAME}."
    ]


def _setting(given: str | Path, root: Path, option: str) -> str:
    """A path that moves with the workspace is written relative to it, and any other in full."""
    if str(given).startswith(_SOURCE_PREFIXES):
        return str(given)
    path = Path(given).expanduser()
    if not path.exists():
        raise InputError(f"{option}: {given} does not exist.")
    near = not path.is_absolute() or path.resolve().is_relative_to(root.parent)
    return Path(os.path.relpath(path.resolve(), root)).as_posix() if near else path.as_posix()


def _holds_no_file(root: Path, setting: str) -> bool:
    from goldlist.corpus.folder import walk

    folder = (root / setting).resolve()
    return folder.is_dir() and not any(walk(folder, (), ()))


def _add_lines(path: Path, lines: str) -> None:
    """The folder may be a repository with rules of its own."""
    held = path.read_bytes() if path.exists() else b""
    if missing := [line for line in lines.encode().splitlines() if line not in held.splitlines()]:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as out:
            out.write(b"\n" * (held[-1:] not in (b"", b"\n")) + b"\n".join(missing) + b"\n")
