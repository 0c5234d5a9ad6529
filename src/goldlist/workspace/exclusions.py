"""Keeps what is no document out of the corpus, wherever it lies.

A sheet of cases that was read as a document would be its own evidence and hand the system its answers.
A log would make its personal data public to the redactor.
"""

import glob
import os
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from goldlist.workspace.layout import Workspace


def matches(name: str, patterns: Sequence[str]) -> bool:
    """A pattern matches a path from the corpus folder or, unless it starts with `./`, the last part."""
    last = name.rpartition("/")[2]
    return any(
        fnmatch(name, pattern.removeprefix("./").strip("/")) or fnmatch(last, pattern.rstrip("/"))
        for pattern in (pattern.replace("\\", "/") for pattern in patterns)
    )


def own_paths(workspace: Workspace) -> set[Path]:
    """The workspace's files and its other inputs. Its root counts unless that is the corpus folder."""
    config = workspace.config
    return {
        *(workspace.root, workspace.guidelines.parent, workspace.runs, *workspace.own_files),
        *paths_named(workspace, [*config.logs.files, *config.expert.files]),
        *filter(os.path.isfile, [workspace.path(config.target.use)]),
    }


def paths_named(workspace: Workspace, names: Sequence[str]) -> set[Path]:
    """Where settings point, and the tables that a folder or a pattern among them stands for."""
    from goldlist.tables.reading import files_named

    files = (file.resolve() for name in names for file in files_named(name, workspace.root))
    return {*map(workspace.path, names), *files}


def inputs_among_documents(workspace: Workspace) -> list[str]:
    paths = paths_named(workspace, [*workspace.config.logs.files, *workspace.config.expert.files])
    return sorted(steps[0] for path in paths if path.is_file() and (steps := _steps(workspace, path)))


def is_excluded(workspace: Workspace, path: Path) -> bool:
    """Whether `[corpus] exclude` matches the file, or a folder that it is in."""
    return any(matches(step, workspace.config.corpus.exclude) for step in _steps(workspace, path))


def exclude(workspace: Workspace, paths: Iterable[Path]) -> list[str]:
    """Add to `[corpus] exclude` each path that would be read as a document. Returns a note for each."""
    folder = workspace.path(workspace.config.corpus.path or "")
    inside = [
        steps for path in paths if (steps := _steps(workspace, path)) and not is_excluded(workspace, path)
    ]
    own = own_paths(workspace) if inside else set()
    names = [
        steps[0]
        for steps in inside
        if not any(folder / step in own or PurePosixPath(step).name.startswith(".") for step in steps)
    ]
    if names:
        from goldlist.workspace.settings_file import change_setting

        added = [f"./{glob.escape(name)}" for name in names]
        workspace.config.corpus.exclude += added
        with workspace.lock():
            saved = Workspace(workspace.root).config.corpus.exclude
            change_setting(workspace, "corpus", "exclude", list(dict.fromkeys([*saved, *added])))
    return [
        f"{name} lies among the documents but is not one. It is now under [corpus] exclude." for name in names
    ]


def _steps(workspace: Workspace, path: Path) -> list[str]:
    """The path from the corpus folder, then that of each folder above it; none if it lies elsewhere."""
    setting, place = workspace.config.corpus.path, path.resolve()
    if not (setting and place.is_relative_to(folder := workspace.path(setting))):
        return []
    name = place.relative_to(folder)
    return [step.as_posix() for step in (name, *name.parents)][:-1]
