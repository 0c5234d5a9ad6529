"""Prompts are files. One in the workspace's prompts/ folder replaces the shipped one of that name."""

import re
from pathlib import Path

from goldlist.errors import InputError
from goldlist.records.base import digest

SHIPPED = Path(__file__).parent.parent / "prompts"


class Prompts:
    def __init__(self, overrides: Path | None = None) -> None:
        self._overrides = overrides
        self._texts: dict[str, str] = {}

    def text(self, name: str) -> str:
        """The file `name`, such as `judge/grounding.md`."""
        if name not in self._texts:
            self._texts[name] = self._read(name).strip()
        return self._texts[name]

    @property
    def hashes(self) -> dict[str, str]:
        """Of the prompts read so far."""
        return {name: digest(text, 12) for name, text in sorted(self._texts.items())}

    def _read(self, name: str) -> str:
        if self._overrides and (path := self._overrides / name).is_file():
            from goldlist.tables import decode

            return decode(path.read_bytes(), str(path))
        if not (SHIPPED / name).is_file():
            raise InputError(f"No prompt '{name}'. Put it in {self._overrides or SHIPPED}.")
        return (SHIPPED / name).read_text(encoding="utf-8")


def fence(tag: str, text: str, **attributes: object) -> str:
    """Wrap text as data. It cannot close its own fence."""
    inert = re.sub(rf"<(?=\s*/?\s*{re.escape(tag)}\b)", "&lt;", text, flags=re.IGNORECASE)
    label = "".join(f' {key}="{_attribute(value)}"' for key, value in attributes.items())
    return f"<{tag}{label}>\n{inert}\n</{tag}>"


def _attribute(value: object) -> str:
    return re.sub(r'["<>\n]', " ", str(value))
