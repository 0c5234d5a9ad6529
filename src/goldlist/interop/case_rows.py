"""Reads a case from a row: an expert's, goldlist's own, ragas's or DeepEval's."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from goldlist.errors import explain
from goldlist.interop.entry import Citation, Entry
from goldlist.records.case import Case, Turn
from goldlist.tables import BadRow, Columns, Row
from goldlist.tables.columns import as_list, as_text, key, parsed
from goldlist.tables.conversations import ShapeError, case_turns, exchange, tool_calls
from goldlist.tables.names import NAMES
from goldlist.text import language

# In ragas's and DeepEval's files, `response` and its like are what a system said, and never the right answer.
_TOOL_COLUMNS = [
    set(map(key, names.split()))
    for names in ("user_input response", "actual_output", "retrieved_contexts", "retrieval_context")
]
_FIELDS = {
    **{name: NAMES[name] for name in ("id", "type", "difficulty", "scenario", "language", "tags")},
    "question": (*NAMES["question"], "turns"),
    "answer": (*NAMES["reference"], *"answer answers 答案 回答 response reply 回复 output".split()),
    "alternatives": ("alternatives", "alternative_answers", "acceptable_answers", "其他答案", "备选答案"),
    "criteria": ("criteria", "rubrics", "rubric", "expected_outcome", "评分标准", "评分要点", "要点"),
    "outcome": ("outcome", "预期结果", "预期行为"),
    "history": NAMES["history"],
    "tool_calls": ("tool_calls", "reference_tool_calls", "expected_tools", "expected_tool_calls", "工具调用"),
    "evidence": "evidence reference_contexts quotes quote context 证据 依据 原文 引文".split(),
    "doc": ("doc", "document", "source_file", "file", "source_document", "文档", "来源文档", "出处"),
    "metadata": ("additional_metadata", "metadata", "synthesizer_name"),
}
_SPELLINGS = {
    "type": {
        "factual": "fact factoid 事实 事实型 事实类 事实性",
        "operational": "howto procedural 操作 操作型 操作类",
        "comparative": "comparison 对比 比较 对比型 对比类 比较型 比较类",
        "inferential": "inference reasoning 推理 推理型 推理类",
        "multi_hop": "多跳",
        "unanswerable": "不可回答 无法回答 拒答",
        "adversarial": "对抗 对抗型 对抗类",
        "tool_use": "工具调用",
        "multi_turn": "多轮 多轮对话",
    },
    "difficulty": {
        "easy": "simple low 简单 容易 易 低",
        "medium": "normal 中等 中 一般",
        "hard": "difficult high 困难 难 高",
    },
    "outcome": {
        "answer": "回答",
        "abstain": "拒答",
        "clarify": "澄清",
        "lookup": "查询",
        "handoff": "转人工",
    },
    "language": {"en": "english en-us en-gb 英文 英语", "zh": "chinese zh-cn zh-hans cn 中文 汉语"},
}
_WORDS = {
    field: {key(word): value for value, others in values.items() for word in (value, *others.split())}
    for field, values in _SPELLINGS.items()
}
_HOP_TAG = re.compile(r"<(\d+)-hop>\s*")


class CaseRows:
    def __init__(self, mapping: Mapping[str, str], setting: str) -> None:
        self.columns = Columns(_FIELDS, mapping, setting)
        self._tool_columns = Columns({**_FIELDS, "answer": NAMES["reference"]}, mapping, setting)

    def entry(self, row: Row) -> Entry:
        present = set(map(key, row.values))
        columns = self._tool_columns if any(names <= present for names in _TOOL_COLUMNS) else self.columns
        try:
            return _entry(row, columns)
        except ValidationError as error:
            raise BadRow(row.place, f"{explain(error)}.") from None
        except ShapeError as error:
            raise BadRow(row.place, str(error)) from None


def _entry(row: Row, columns: Columns) -> Entry:
    question, history = _conversation(row, columns)
    answers = _answers(row, columns)
    fields: dict[str, Any] = {
        "id": columns.text(row, "id"),
        "question": question,
        "answer": answers[0] if answers else None,
        "alternatives": [*answers[1:], *columns.texts(row, "alternatives", "\n")],
        "criteria": _criteria(columns.get(row, "criteria")),
        "history": history,
        "tool_calls": tool_calls(columns.get(row, "tool_calls")),
        "scenario": columns.text(row, "scenario"),
        "tags": columns.texts(row, "tags", ",;，；、\n"),
        "provenance": {"origin": row.place},
    }
    citations = _citations(row, columns)
    metadata = columns.get(row, "metadata")
    for field, words in _WORDS.items():
        carried = metadata.get(field) if isinstance(metadata, dict) else None
        if said := columns.text(row, field) or words.get(key(as_text(carried) or "")):
            fields[field] = words.get(key(said.rstrip(".。")), said)
    fields.setdefault("language", language(question))
    fields.setdefault("type", _likely_type(fields, metadata))
    return Entry(Case.model_validate({name: value for name, value in fields.items() if value}), citations)


def _conversation(row: Row, columns: Columns) -> tuple[str, list[Turn]]:
    """The last user turn is the question, and the turns before it are the history."""
    asked = parsed(columns.get(row, "question"))
    if not (isinstance(asked, list) and asked and all(isinstance(turn, dict) for turn in asked)):
        return columns.require(row, "question"), case_turns(columns.get(row, "history"))
    history, question, _ = exchange(case_turns(asked))
    if question is None:
        raise BadRow(row.place, "the conversation has no turn by the user.")
    return question, history


def _answers(row: Row, columns: Columns) -> list[str]:
    """Several answers come as a real list. A text that looks like one, such as `[1, 2]`, is one answer."""
    cell = columns.get(row, "answer")
    plural = any(key(name).endswith("s") for name in columns.layout(row.values).get("answer", ()))
    if isinstance(cell, list) or plural:
        return list(dict.fromkeys(columns.texts(row, "answer")))
    return [text] if (text := as_text(cell)) else []


def _criteria(cell: Any) -> list[str]:
    if isinstance(levels := parsed(cell), dict):
        return [f"{name}: {text}" for name, text in levels.items() if text]
    return [text for item in as_list(cell, "\n") if (text := as_text(item))]


def _citations(row: Row, columns: Columns) -> list[Citation]:
    """Each quote is a hop of its own, unless it names one."""
    doc, citations = columns.text(row, "doc"), []
    for hop, item in enumerate(as_list(columns.get(row, "evidence")), start=1):
        given = item if isinstance(item, dict) else {"quote": item}
        quote, named = as_text(given.get("quote") or given.get("text")), as_text(given.get("doc")) or doc
        if tag := _HOP_TAG.match(quote or ""):
            hop, quote = int(tag[1]), tag.string[tag.end() :]
        numbers = [str(given.get("hop") or hop), str(given.get("start") or 0)]
        if not (quote or named) or not all(map(str.isdecimal, numbers)):
            raise BadRow(row.place, "evidence needs a `quote` or a `doc`, and `hop` counts from 1.")
        citations.append(Citation(named, quote, max(int(numbers[0]), 1), int(numbers[1])))
    return citations or ([Citation(doc, None, 1)] if doc else [])


def _likely_type(fields: dict[str, Any], metadata: Any) -> str:
    signs = {
        "tool_use": fields["tool_calls"],
        "multi_turn": fields["history"],
        "unanswerable": fields.get("outcome") == "abstain",
        "multi_hop": isinstance(metadata, str) and metadata.startswith("multi_hop"),
    }
    return next((name for name, sign in signs.items() if sign), "factual")
