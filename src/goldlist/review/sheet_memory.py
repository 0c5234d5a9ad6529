"""Remembers what sheets showed, for those that come back without their content_hash column."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import Field

from goldlist.records.base import Record, digest
from goldlist.records.case import Case
from goldlist.records.decision import Decision
from goldlist.review.queue import Task
from goldlist.review.standing import standing_of
from goldlist.review.ticket import Ticket
from goldlist.workspace import Workspace
from goldlist.workspace.files import read_record, write_record


class SheetMemory(Record):
    """Holds hashes only, no text."""

    shown: dict[str, list[tuple[str, str]]] = Field(default_factory=dict)
    """For each case, the hash of the question and answer and the ticket of each export, oldest first."""
    imported: list[str] = Field(default_factory=list)
    """The hashes of the files that were imported."""

    @classmethod
    def load(cls, workspace: Workspace) -> Self:
        path = workspace.store / "sheets.json"
        return read_record(path, cls) if path.exists() else cls()

    def save(self, workspace: Workspace) -> None:
        write_record(workspace.store / "sheets.json", self)

    def note_export(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            entry = (_visible(task.case.question, task.case.answer or ""), str(task.ticket))
            earlier = self.shown.get(task.case.id, [])
            self.shown[task.case.id] = [*(other for other in earlier if other != entry), entry]

    def note_import(self, path: Path) -> None:
        if not self.was_imported(path):
            self.imported.append(_file_hash(path))

    def was_imported(self, path: Path) -> bool:
        return _file_hash(path) in self.imported

    def showed(self, case: Case, question: str, answer: str) -> bool:
        """Whether an export of the case had this text, or would have now."""
        exports = [text for text, _ in self.shown.get(case.id, [])]
        return _visible(question, answer) in [*exports, _visible(case.question, case.answer or "")]

    def ticket(self, case: Case, history: Sequence[Decision], typed: Mapping[str, str]) -> Ticket:
        """The last export that showed this row's text, or else the last export, or else the case as it is."""
        visible = _visible(typed.get("question", ""), typed.get("answer", ""))
        exports = self.shown.get(case.id, [])
        matching = [ticket for text, ticket in exports if text == visible] or [
            ticket for _, ticket in exports
        ]
        remembered = Ticket.parse(matching[-1]) if matching else None
        # A sheet cut down to a few columns did not show the other reviewers' views, so it is no ruling.
        if remembered:
            return replace(remembered, dispute=False)
        return Ticket(case.content_hash, standing_of(case, history, 1).reopenings)


def _visible(question: str, answer: str) -> str:
    return digest([question.split(), answer.split()])


def _file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
