"""Prompts are files. One in the workspace's prompts/ folder replaces the shipped one of that name."""

import re
from difflib import get_close_matches
from pathlib import Path

from goldlist.errors import InputError
from goldlist.records.base import digest

SHIPPED = Path(__file__).parent.parent / "prompts"
_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".toml", ".yaml", ".yml")


class Prompts:
    def __init__(self, overrides: Path | None = None) -> None:
        self._overrides = overrides
        self._texts: dict[str, str] = {}
        if overrides and overrides.is_dir():
            _check_names(overrides)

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


def _check_names(folder: Path) -> None:
    """A misnamed override would be ignored. The folder may also hold an application's own prompts."""
    shipped = _names(SHIPPED)
    by_file = {Path(name).name: name for name in shipped} | {"standard.toml": "judge/verdicts.toml"}
    for name in _names(folder):
        meant = by_file.get(Path(name).name.lower().removesuffix(".txt"))
        in_ours = (SHIPPED / Path(name).parts[0]).is_dir()
        free = re.fullmatch(r"rubrics/[^/]+\.toml|.*/README\.\w+", name)
        if name not in shipped and (meant or (in_ours and not free)):
            meant = meant or get_close_matches(name, shipped, 1, 0)[0]
            raise InputError(
                f"{folder / name} replaces no prompt. "
                f"If {meant} is meant, rename it; otherwise move it out of {folder.name}/."
            )


def _names(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.suffix.lower() in _TEXT_SUFFIXES)
    return sorted(name for path in paths if "/." not in f"/{(name := path.relative_to(folder).as_posix())}")


def fence(tag: str, text: str, **attributes: object) -> str:
    """Wrap text as data. It cannot close its own fence."""
    inert = re.sub(rf"<(?=\s*/?\s*{re.escape(tag)}\b)", "&lt;", text, flags=re.IGNORECASE)
    label = "".join(f' {key}="{_attribute(value)}"' for key, value in attributes.items())
    return f"<{tag}{label}>\n{inert}\n</{tag}>"


def _attribute(value: object) -> str:
    return re.sub(r'["<>\n]', " ", str(value))
