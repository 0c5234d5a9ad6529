"""The review spreadsheet: its rows on the way out, and reviewers' responses on the way back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from goldlist.errors import InputError
from goldlist.records.case import DIFFICULTIES, TYPES, Case
from goldlist.records.decision import Decision, Reason
from goldlist.records.document import Document
from goldlist.review import presentation
from goldlist.review.corrections import EDITABLE, OUTCOMES, as_text, revise, same_text
from goldlist.review.queue import Task
from goldlist.review.recording import Response
from goldlist.review.sheet_memory import SheetMemory
from goldlist.review.standing import versions_of
from goldlist.review.ticket import Ticket
from goldlist.tables import Columns, Row, read_rows, write_rows
from goldlist.tables.columns import as_text as cell_text
from goldlist.tables.columns import key
from goldlist.tables.delimited import unguard
from goldlist.tables.names import NAMES
from goldlist.text import fold

_ALWAYS = ("id", "question", "answer", "verdict", "reason", "note")
_COLUMNS = Columns(
    {
        **{name: (name,) for name in EDITABLE},
        **{name: NAMES[name] for name in ("id", "question", "type", "difficulty", "scenario", "verdict")},
        "answer": ("answer", "答案", "标准答案"),
        "reason": ("reason", "原因", "理由"),
        "note": ("note", *NAMES["comment"]),
        "content_hash": ("content_hash",),
    }
)
_READ_ONLY = ("evidence", "attention", "history", "tool_calls", "source")
_FOR_EDITS = re.compile("answer|question|correct|fixed|revised|truth|答案|回答|问题|修改|修正|更正|订正")
_VERDICTS: dict[Literal["approve", "reject"], str] = {
    "approve": "approve approved accept accepted ok yes y true ✓ ✔ √ 通过 批准 同意 接受 采纳 是 通過",
    "reject": "reject rejected no n false ✗ ✘ × 拒绝 驳回 不通过 未通过 不同意 不采纳 否 拒絕 駁回 不通過",
}
_CHINESE_REASONS: dict[Reason, str] = {
    "wrong_answer": "答案错误",
    "unsupported": "证据不足",
    "unclear": "问题不清",
    "unrealistic": "不真实",
    "duplicate": "重复",
    "personal_data": "个人信息",
    "other": "其他",
}
_VERDICT_OF = {word: verdict for verdict, spellings in _VERDICTS.items() for word in spellings.split()}
_REASON_OF = {
    key(spelling): reason
    for reason, label in presentation.REASONS.items()
    for spelling in (reason, label, _CHINESE_REASONS[reason])
}


@dataclass
class Sheet:
    """What a filled-in sheet says."""

    responses: list[Response] = field(default_factory=list)
    blank: int = 0
    """Rows with no verdict."""
    edited_rejections: list[str] = field(default_factory=list)
    """The places of rejected rows whose cells were edited too."""


def write_sheet(path: Path, tasks: Sequence[Task], documents: Mapping[str, Document]) -> None:
    rows = [_row(task, documents) for task in tasks]
    optional = ("attention", "history", "alternatives", "tool_calls")
    unused = [name for name in optional if not any(row[name] for row in rows)]
    choices: dict[str, Sequence[str]] = {
        "verdict": list(_VERDICTS),
        "reason": list(presentation.REASONS.values()),
        "outcome": OUTCOMES,
        "difficulty": DIFFICULTIES,
    }
    if all(task.case.type in TYPES for task in tasks):
        choices["type"] = TYPES
    kept = [{name: cell for name, cell in row.items() if name not in unused} for row in rows]
    write_rows(path, kept, choices=choices)


def holds_work(path: Path, pool: Mapping[str, Case], memory: SheetMemory) -> bool:
    """Whether writing over the file could lose verdicts, notes or edits, or a file that is no sheet."""

    def untouched(row: Row) -> bool:
        name, question, answer, *added = (unguard(_COLUMNS.text(row, column) or "") for column in _ALWAYS)
        as_shown = name not in pool or memory.showed(pool[name], question, answer)
        return _COLUMNS.has(row, "verdict") and as_shown and not any(added)

    try:
        return not (memory.was_imported(path) or all(map(untouched, read_rows(path, expect=_COLUMNS.expect))))
    except InputError:
        return path.stat().st_size > 0


def read_sheet(
    path: Path,
    reviewer: str,
    pool: Mapping[str, Case],
    history: Mapping[str, list[Decision]],
    memory: SheetMemory,
) -> Sheet:
    """Raises InputError, naming every row whose meaning is in doubt, rather than import a part."""
    sheet, problems = Sheet(), []
    first: dict[str, tuple[Row, Response]] = {}
    owners = {fold(case.question): case.id for case in pool.values()}
    for row in read_rows(path, expect=_COLUMNS.expect):
        if lacking := [name for name in ("id", "verdict") if not _COLUMNS.has(row, name)]:
            raise InputError(
                f"{path} has no {' or '.join(lacking)} column. Is it a sheet from goldlist review export? "
                "Keep its headers."
            )
        try:
            response, edited = _response(row, reviewer, pool, history, memory, owners)
        except InputError as error:
            problems.append(f"{row.place}: {str(error).removeprefix(f'{row.place}: ')}")
            continue
        if response is None:
            sheet.blank += 1
            continue
        earlier, same = first.setdefault(response.case, (row, response))
        if same != response:
            problems.append(
                f"{row.place}: {row.unit} {earlier.line} says something else about {response.case}"
            )
        elif earlier is row:
            sheet.responses.append(response)
            if edited and response.verdict == "reject":
                sheet.edited_rejections.append(row.place)
    if problems:
        more = [f"… and {len(problems) - 20} more"] if len(problems) > 20 else []
        raise InputError(
            "\n  ".join(["Nothing was imported. Fix these and import again:", *problems[:20], *more])
        )
    return sheet


def _row(task: Task, documents: Mapping[str, Document]) -> dict[str, str]:
    case = task.case
    quotes = [
        f"{' '.join(f'{part.before}【{part.quote}】{part.after}'.split())}\n({part.source})"
        for part in presentation.excerpts(case, documents)
    ]
    return {
        "id": case.id,
        "question": case.question,
        "answer": as_text(case, "answer"),
        "verdict": "",
        "evidence": "\n\n".join(quotes),
        "attention": "\n".join(presentation.warnings(task)),
        "reason": "",
        "note": "",
        **_fixed_cells(case),
        **{name: as_text(case, name) for name in ("outcome", "criteria", "alternatives")},
        **{name: as_text(case, name) for name in ("type", "difficulty", "scenario")},
        "source": case.source,
        "content_hash": str(task.ticket),
    }


def _response(
    row: Row,
    reviewer: str,
    pool: Mapping[str, Case],
    history: Mapping[str, list[Decision]],
    memory: SheetMemory,
    owners: Mapping[str, str],
) -> tuple[Response | None, bool]:
    """The row's response, None without a verdict, and whether its cells were edited."""
    name, word = _COLUMNS.text(row, "id") or "", _COLUMNS.text(row, "verdict") or ""
    name = name if name in pool else unguard(name)
    verdict = _VERDICT_OF.get(fold(word).rstrip(".。!\ufe0f"))
    if word and verdict is None:
        raise InputError(f"the verdict '{word}' is unknown. Write approve or reject (通过, 拒绝), or nothing")
    if verdict and not name:
        raise InputError("a verdict with no id. To add a case, use: goldlist import FILE")
    typed = {field: _COLUMNS.text(row, field) or "" for field in EDITABLE if _COLUMNS.has(row, field)}
    ticket, edited = Ticket("0" * 16), False
    if case := pool.get(name):
        own = history.get(name, [])
        if cell := _COLUMNS.text(row, "content_hash"):
            if (carried := Ticket.parse(cell)) is None:
                raise InputError(f"the content_hash '{cell}' was changed. Restore it, or export again")
            ticket = carried
        else:
            ticket = memory.ticket(case, own, typed)
        seen = versions_of(case, own).get(ticket.content_hash)
        typed = {
            field: _undamaged(text, as_text(seen or case, field), field) for field, text in typed.items()
        }
        asked = fold(typed.get("question", ""))
        if owners.get(asked, name) != name and asked != fold((seen or case).question):
            raise InputError(
                f"the question belongs to {owners[asked]}, not {name}. Were only some columns sorted?"
            )
        edited = seen is not None and revise(seen, ticket.edits(typed)) != seen
        if seen and verdict == "approve":
            _refuse_unread_edits(row, seen, typed)
    reason, note = _COLUMNS.text(row, "reason") or "", _COLUMNS.text(row, "note") or ""
    if verdict is None:
        if edited:
            raise InputError(
                "the case was edited but has no verdict. Write approve to take the edit, or undo it"
            )
        if reason:
            raise InputError("there is a reason but no verdict. Write reject, or clear the reason")
        return None, False
    code = _REASON_OF.get(key(reason))
    if reason and code is None:
        code, note = "other", f"{reason} {note}".strip()
    return Response(name, ticket, reviewer, verdict, typed, code, note), edited


def _refuse_unread_edits(row: Row, seen: Case, typed: Mapping[str, str]) -> None:
    """Without such an edit, the approval would go to the very text that the reviewer found wrong."""
    read = {column for columns in _COLUMNS.layout(row.values).values() for column in columns}
    known = [seen.question, seen.answer or "", *typed.values()]
    fixed = _fixed_cells(seen)
    for column in sorted(row.values.keys() - read):
        cell = unguard(cell_text(row.values[column]) or "")
        if shown := fixed.get(column):
            if not same_text(_undamaged(cell, shown, column), shown):
                raise InputError(f"the {column} cannot be edited here. Undo that, and edit data/pool.jsonl")
        elif (
            column not in _READ_ONLY
            and ("answer" not in typed or _FOR_EDITS.search(fold(column)))
            and cell
            and not any(same_text(cell, text) for text in known)
        ):
            raise InputError(
                f"the column '{column}' is not read. Put a correction under the header answer or question, "
                "or else delete that column"
            )


def _fixed_cells(case: Case) -> dict[str, str]:
    """Content that a sheet shows and cannot change."""
    return {
        "history": presentation.conversation(case),
        "tool_calls": "\n".join(presentation.tool_calls(case)),
    }


def _undamaged(cell: str, shown: str, name: str) -> str:
    """A cell without what saving did to it, which is no edit.

    A CSV saved as a workbook keeps its guarding apostrophes. Excel's plain CSV has `?` for each character
    that the system's code page lacks.
    """
    cell = cell if cell == shown else unguard(cell)
    if cell.count("?") <= shown.count("?") or shown.isascii():
        return cell
    # A character beyond the basic plane, such as an emoji, becomes two.
    widened = "".join(char if char <= "\uffff" or char in cell else "??" for char in " ".join(shown.split()))
    pairs = zip_longest(widened, " ".join(cell.split()), fillvalue="\0")
    if all(old == new or (new == "?" and not old.isascii()) for old, new in pairs):
        return shown
    if re.search(r"\?\?|\w\?\w", cell) and any(not char.isascii() and char not in cell for char in shown):
        raise InputError(
            f"characters of the {name} were saved as '?'. Retype it and save as CSV UTF-8 or XLSX"
        )
    return cell
