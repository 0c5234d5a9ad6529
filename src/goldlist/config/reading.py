"""Reads goldlist.toml, and names every mistake in it with its line and its remedy."""

import os
import re
import tomllib
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from goldlist.config import Config
from goldlist.errors import InputError, fault
from goldlist.text.safety import odd_spaces, strings_in, without_secrets

_KEY_LIKE = re.compile(r"(?<=://)[^/@\s]+(?=@)|\bsk-[\w-]{8,}")


class Mistake(NamedTuple):
    problem: str
    fix: str


class SettingsError(InputError):
    """`usable` has the defaults in place of the `broken` tables. It is None when the file is not TOML."""

    def __init__(
        self,
        path: Path,
        mistakes: list[Mistake],
        usable: Config | None = None,
        broken: frozenset[str] = frozenset(),
    ) -> None:
        self.path, self.usable, self.broken = path, usable, broken
        self.mistakes = [Mistake(without_keys(f"{path}{problem}"), fix) for problem, fix in mistakes]
        super().__init__("\n".join(f"{problem}. {fix}" for problem, fix in self.mistakes))


def read_settings(path: Path) -> Config:
    try:
        tables = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
        if "\0" in "".join(strings_in(tables)):
            raise SettingsError(path, [Mistake(" holds a NUL character", "Delete the \\u0000.")])
        return Config.model_validate(tables := _with_lists(Config, tables))
    except RecursionError:
        raise SettingsError(path, [Mistake(" is nested too deeply", "Flatten it.")]) from None
    except UnicodeDecodeError:
        raise SettingsError(path, [Mistake(" is not UTF-8", "Save it as UTF-8.")]) from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(path, [Mistake(f": {error}", _syntax_fix(str(error), text))]) from None
    except ValidationError as error:
        found = error.errors()
    # A misspelt table leaves the one that was meant in doubt too.
    named = {str(item["loc"][0]) for item in found}
    broken = frozenset(named.union(*(get_close_matches(name, Config.model_fields, 1) for name in named)))
    usable = Config.model_validate({name: table for name, table in tables.items() if name not in broken})
    mistakes = [
        Mistake(f", line {_line(text, _present(tables, item['loc']))}: {fault(item).rstrip('.')}", _fix(item))
        for item in found
    ]
    raise SettingsError(path, mistakes, usable, broken)


def without_keys(text: str) -> str:
    """A key that was pasted into the wrong setting would otherwise be quoted back."""
    return _KEY_LIKE.sub("***", without_secrets(text, os.environ))


def _with_lists(model: type[BaseModel], table: dict[str, Any]) -> dict[str, Any]:
    """`files = "a.jsonl"` is a list of one. With a comma in it, it could mean one item or several."""
    table = dict(table)
    for key, value in table.items():
        if isinstance(value, dict) and (inner := _table(model, [key])):
            table[key] = _with_lists(inner, value)
        elif isinstance(value, str) and re.fullmatch("[^,，]+", value) and key in model.model_fields:
            table[key] = [value] if get_origin(model.model_fields[key].annotation) is list else value
    return table


def _syntax_fix(error: str, text: str) -> str:
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    if error.startswith("Cannot declare"):
        return "The file has that table further up. Move these settings there."
    if error.startswith("Cannot overwrite"):
        return "That setting stands twice. Delete one."
    if spaces := odd_spaces(text):
        return spaces.strip()
    if "\\" in line:
        return "Write Windows paths with /, and other text with backslashes in 'single quotes'."
    if re.search("[“”‘’＝，【】]", line):
        return "Type quotes, commas, brackets and = in their plain ASCII forms."
    return 'A setting is written as judge = "local": text needs quotes.'


def _present(tables: dict[str, Any], place: tuple[int | str, ...]) -> tuple[str, ...]:
    """As much of the path as the tables hold."""
    if not place or not isinstance(key := place[0], str) or key not in tables:
        return ()
    return (key, *_present(tables[key], place[1:])) if isinstance(tables[key], dict) else (key,)


def _line(text: str, place: tuple[str, ...]) -> int:
    """The parser keeps no positions. This is the last line that names the key while it is still unset."""
    lines = text.split("\n")
    for before in reversed(range(len(lines))):
        if place[-1] in lines[before].partition("#")[0]:
            with suppress(tomllib.TOMLDecodeError):
                if _present(tomllib.loads("\n".join(lines[:before])), place) != place:
                    return before + 1
    return 1


def _fix(item: ErrorDetails) -> str:
    *parents, key = map(str, item["loc"])
    table = _table(Config, parents)
    if item["type"] == "extra_forbidden":
        return _unknown_key_fix(key, list(table.model_fields) if table else [])
    if item["loc"] == ("format",):
        return "If a newer goldlist made this workspace, upgrade."
    if item["type"] == "list_type":
        return f'Write {key} = ["one", "another"].'
    if item["type"] == "value_error":  # Its message has the remedy.
        return "Correct it."
    field = table.model_fields.get(key) if table else None
    meaning = f" {key}: {field.description}" if field and field.description else ""
    return f"Correct it, or remove it to get the default.{meaning}"


def _unknown_key_fix(key: str, known: list[str]) -> str:
    if like := get_close_matches(key.lower(), known, 1):
        return f"Did you mean {like[0]}?"
    if key.lower().endswith(("key", "token", "password", "secret")):
        return "Remove it. Keys come from the environment, as in ANTHROPIC_API_KEY or OPENAI_API_KEY."
    if key in Config.model_fields and not _table(Config, [key]):
        return "Move it to the top of the file, above every [table]."
    tables = {name: _table(Config, [name]) for name in Config.model_fields}
    homes = [f"[{name}]" for name, table in tables.items() if table and key in table.model_fields]
    action = f"Move it under {' or '.join(homes)}" if homes else "Remove it"
    return f"{action}, or use one of: {', '.join(known)}." if known else f"{action}."


def _table(model: type[BaseModel], names: list[str]) -> type[BaseModel] | None:
    for name in names:
        inner = field.annotation if (field := model.model_fields.get(name)) else None
        if not (isinstance(inner, type) and issubclass(inner, BaseModel)):
            return None
        model = inner
    return model
