"""Finds the reply and the scores in whatever an application logged."""

import re
from typing import Any

from goldlist.tables import Columns
from goldlist.tables.columns import as_text, parsed
from goldlist.tables.conversations import turns
from goldlist.tables.names import NAMES

_PARTS = Columns(
    {
        "answer": (*NAMES["answer"], "result", *NAMES["text"], "choices", "generations", "messages"),
        "score": ("value", "score", "avg", "rating", "result", "label"),
    }
)
_DEPTH = 5


def reply(value: Any, depth: int = _DEPTH) -> str | None:
    """The text of an output. JSON that holds no usual field is itself the reply."""
    if isinstance(value, str) and value[:1] not in "[{":
        return as_text(value)
    structure = parsed(value)
    found = None
    if depth and isinstance(structure, list) and structure:
        said = [turn for turn in turns(structure) if turn.role == "assistant"]
        found = said[-1].content if said else reply(structure[0], depth - 1)
    elif depth and isinstance(structure, dict):
        found = reply(_PARTS.find(structure, "answer"), depth - 1)
    return found or as_text(value)


def score(value: Any) -> Any:
    """A score, out of any object that wraps it."""
    return _PARTS.find(value, "score") if isinstance(value := parsed(value), dict) else value


def number(value: Any) -> float | None:
    if isinstance(value := score(value), bool):
        return float(value)
    text = (as_text(value) or "").replace(",", ".").replace("−", "-")
    return float(text) if re.fullmatch(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?", text) else None


def scores(value: Any) -> dict[str, Any]:
    """Values by name, from an object or from a list of objects with a name."""
    if isinstance(value := parsed(value), list):
        return {str(item["name"]): item for item in value if isinstance(item, dict) and "name" in item}
    return value if isinstance(value, dict) else {}
