"""Tells cases, replies and logs from documents by their columns. A FAQ has none of these columns."""

from collections.abc import Collection

from goldlist.errors import InputError
from goldlist.tables.columns import field_of, key
from goldlist.tables.names import NAMES

_TELLING = {
    "a review sheet": ("verdict", "faithful"),
    "a sheet of test cases or replies": (
        "evidence ground_truth ground_truths expected_output expected_answer reference_answer gold_answer "
        "golden_answer reference_contexts actual_output contexts retrieved_contexts retrieval_context "
        "期望答案 预期答案 检索结果 召回内容"
    ).split(),
    "a log": (*NAMES["session"], "timestamp", "@timestamp", "handoff", "提问时间", "转人工"),
}


def refuse_question_sheet(columns: Collection[str]) -> None:
    keys, fields = set(map(key, columns)), set(map(field_of, columns))
    for kind, names in _TELLING.items():
        if "question" in fields and (found := [name for name in names if key(name) in keys]):
            raise InputError(f"{kind}, going by its `{found[0]}` column; if it is a document, rename that")
    if {"text", "role", "session"} <= fields:
        raise InputError("a log, going by its role and session columns; if it is a document, rename one")
