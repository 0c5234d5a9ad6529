"""One row of a table, and where it stands."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from goldlist.errors import InputError


@dataclass(slots=True)
class Row:
    values: dict[str, Any]
    """JSON values by column name."""
    number: int
    """Counts data rows from 0, unreadable ones included."""
    file: str
    line: int
    unit: str = "line"
    """What `line` counts: lines of text, rows of a sheet or items of a list."""

    @property
    def place(self) -> str:
        return f"{self.file}, {self.unit} {self.line}"


class BadRow(InputError):
    """A row that cannot be read. The message never quotes it, since it may be personal data."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(place, cause)
        self.place = place
        self.cause = cause

    @property
    def origin(self) -> str:
        """The place without its folders, for files that are committed."""
        return PurePath(self.place).name

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"
