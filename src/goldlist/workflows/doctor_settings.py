"""Reads goldlist.toml for `doctor`: every mistake at once, and whatever is still usable."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from goldlist.config import Config
from goldlist.workflows.doctor_finding import Findings
from goldlist.workspace.layout import CONFIG_NAME, Workspace


def check_settings(findings: Findings, folder: Path) -> tuple[Workspace | None, set[str]]:
    """The workspace at or above `folder`, and its broken tables, for which it has the defaults."""
    start = folder.resolve()
    root = next((root for root in (start, *start.parents) if (root / CONFIG_NAME).is_file()), None)
    if root is None:
        below = sorted(start.glob(f"*/{CONFIG_NAME}"))
        fix = f"cd {below[0].parent}" if below else "goldlist init DIR --docs PATH"
        with findings.check("settings", fix) as finding:
            finding.fail(f"No {CONFIG_NAME} in {start} or above it.", fix)
        return None, set()
    with findings.check("settings", "Correct the file. The other checks need it.") as finding:
        workspace = Workspace(root)
        finding.detail = str(root / CONFIG_NAME)
        return workspace, set()
    try:
        tables = tomllib.loads((root / CONFIG_NAME).read_text(encoding="utf-8-sig"))
        Config.model_validate(tables)
    except ValidationError as error:
        findings.pop()
        return _without_mistakes(findings, root, tables, error.errors())
    except (OSError, ValueError, RecursionError):
        pass
    return None, set()


def _without_mistakes(
    findings: Findings, root: Path, tables: dict[str, Any], mistakes: list[ErrorDetails]
) -> tuple[Workspace, set[str]]:
    broken = set()
    for mistake in mistakes:
        names = [str(part) for part in mistake["loc"]]
        broken |= {names[0], *get_close_matches(names[0], Config.model_fields, 1)}
        unknown = mistake["type"] == "extra_forbidden"
        problem = "unknown key" if unknown else mistake["msg"].removeprefix("Value error, ")
        fix = _rename(names) if unknown else _meaning(names)
        with findings.check("settings", fix) as finding:
            finding.fail(f"{root / CONFIG_NAME}: {'.'.join(names)}: {problem}", fix)
    usable = {name: table for name, table in tables.items() if name not in broken}
    return Workspace(root, Config.model_validate(usable)), broken


def _rename(names: list[str]) -> str:
    key, table = names[-1], _table(names[:-1])
    if table and (like := get_close_matches(key, table.model_fields, 1)):
        return f"Did you mean {like[0]}?"
    if key.lower().endswith(("key", "token", "password", "secret")):
        return "Remove it. Keys come from the environment, as in ANTHROPIC_API_KEY or OPENAI_API_KEY."
    homes = [name for name in Config.model_fields if (home := _table([name])) and key in home.model_fields]
    if key in Config.model_fields:
        return "Move it to the top of the file, above every [table]."
    if homes:
        return f"Move it under {' or '.join(f'[{home}]' for home in homes)}."
    return f"Remove it. Known there: {', '.join(table.model_fields)}." if table else "Remove it."


def _meaning(names: list[str]) -> str:
    table = _table(names[:-1])
    field = table.model_fields.get(names[-1]) if table else None
    meaning = f" {names[-1]}: {field.description}" if field and field.description else ""
    return f"Correct it, or remove it to get the default.{meaning}"


def _table(names: list[str]) -> type[BaseModel] | None:
    model: type[BaseModel] = Config
    for name in names:
        inner = field.annotation if (field := model.model_fields.get(name)) else None
        if not (isinstance(inner, type) and issubclass(inner, BaseModel)):
            return None
        model = inner
    return model
