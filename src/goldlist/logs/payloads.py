"""Finds the question, the reply and the scores in whatever an application logged."""

import re
from typing import Any

from goldlist.records.case import Turn
from goldlist.tables import Columns
from goldlist.tables.columns import as_list, as_text, parsed
from goldlist.tables.names import NAMES

USER_ROLES = {"user", "human", "humanmessage", "customer", "visitor", "client", "用户", "客户", "访客"}
ASSISTANT_ROLES = {"assistant", "ai", "aimessage", "bot", "model", "agent", "助手", "客服", "机器人"}
_ROLES = USER_ROLES | ASSISTANT_ROLES | {"system"}

_PARTS = Columns(
    {
        "question": (*NAMES["question"], *NAMES["text"]),
        "answer": (*NAMES["answer"], "result", *NAMES["text"], "choices", "generations", "messages"),
        "reply": NAMES["answer"],
        "history": (*NAMES["history"], "contents"),
        "role": (*NAMES["role"], "type", "from"),
        "content": (*NAMES["text"], "parts", "value"),
        "score": ("value", "score", "avg", "rating", "result", "label"),
    }
)
_WRAPPERS = ("request", "body", "payload", "data", "params", "args", "kwargs", "event", "fields")
_DEPTH = 5


def turns(value: Any) -> list[Turn]:
    """The user's and the assistant's messages, from objects with roles, pairs or plain texts."""
    found = []
    for position, item in enumerate(as_list(value)):
        if isinstance(item, str):
            found.append(Turn(role="assistant" if position % 2 else "user", content=item))
        elif isinstance(item, list) and len(item) == 2 and str(item[0]).lower() in _ROLES:
            found += _turn(item[0], item[1])
        elif isinstance(item, list):
            found += turns(item)
        elif isinstance(item, dict):
            found += _message(item)
    return found


def _message(item: dict[str, Any]) -> list[Turn]:
    if isinstance(inner := item.get("kwargs", item.get("data")), dict):  # as LangChain serialises one
        item = {"type": inner.get("type") or (as_list(item.get("id")) or [item.get("type")])[-1], **inner}
    if role := _PARTS.find(item, "role"):
        return _turn(role, _PARTS.find(item, "content"))
    asked = _PARTS.find(item, "question") or item.get("user")
    return _turn("user", asked) + _turn("assistant", _PARTS.find(item, "reply") or item.get("assistant"))


def _turn(role: Any, content: Any) -> list[Turn]:
    if isinstance(content, list):
        parts = [p if isinstance(p, str) else _PARTS.find(p, "content") for p in content if _is_text(p)]
        content = "\n".join(part for part in parts if isinstance(part, str))
    name, text = str(role).lower(), as_text(content)
    if not text or name not in USER_ROLES | ASSISTANT_ROLES:
        return []
    return [Turn(role="user" if name in USER_ROLES else "assistant", content=text)]


def _is_text(part: Any) -> bool:
    return isinstance(part, str) or (
        isinstance(part, dict) and str(part.get("type", "text")).endswith("text")
    )


def request(value: Any, depth: int = _DEPTH) -> list[Turn]:
    """The conversation in an input: a text, a list of messages, or an object that holds either."""
    value = parsed(value)
    if isinstance(value, list):
        if value and isinstance(value[0], str):
            return request(value[0], 0)
        return turns(value) or (request(value[0], depth - 1) if value and depth else [])
    if not isinstance(value, dict):
        text = as_text(value)
        return [Turn(role="user", content=text)] if text else []
    history = turns(_PARTS.find(value, "history"))
    inner = [_PARTS.find(value, "question"), *([] if history else (value.get(name) for name in _WRAPPERS))]
    for part in inner if depth else ():
        if found := request(part, depth - 1):
            return with_history(found, history)
    return history


def with_history(asked: list[Turn], history: list[Turn]) -> list[Turn]:
    """Some logs repeat the question, and even its reply, at the end of the history."""
    if len(asked) > 1 or (asked and asked[0] in history[-2:]):
        return asked if len(asked) > 1 else history
    return [*history, *asked]


def exchange(conversation: list[Turn]) -> tuple[list[Turn], str | None, str | None]:
    """The history, the last question and any reply to it."""
    asked = [at for at, turn in enumerate(conversation) if turn.role == "user"]
    if not asked:
        return [], None, None
    answered = conversation[-1].content if conversation[-1].role == "assistant" else None
    return conversation[: asked[-1]], conversation[asked[-1]].content, answered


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
    text = (as_text(value) or "").replace(",", ".")
    return float(text) if re.fullmatch(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?", text) else None


def scores(value: Any) -> dict[str, Any]:
    """Values by name, from an object or from a list of objects with a name."""
    if isinstance(value := parsed(value), list):
        return {str(item["name"]): item for item in value if isinstance(item, dict) and "name" in item}
    return value if isinstance(value, dict) else {}
