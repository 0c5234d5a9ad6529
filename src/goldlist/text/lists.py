"""Lists of names, as people type them."""

from collections.abc import Sequence


def listed(given: str | Sequence[str] | None) -> list[str]:
    """The distinct items of a list, or of text with commas or spaces. A TOML file's name keeps its spaces."""
    parts = given.replace("，", ",").split(",") if isinstance(given, str) else given or []
    items = ([part] if part.endswith(".toml") else part.split() for part in map(str.strip, parts))
    return list(dict.fromkeys(item for group in items for item in group))


def some(names: Sequence[str], limit: int = 5) -> str:
    """As in `a, b and 3 more`."""
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:limit]) + (f" and {len(unique) - limit:,} more" if len(unique) > limit else "")
