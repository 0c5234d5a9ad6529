"""Numbers of things, as messages give them."""

from collections.abc import Mapping


def counted(count: int, one: str, many: str | None = None) -> str:
    """As in `1 case` and `1,200 cases`. Give `many` where an s will not do, as for `case is`, `cases are`."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def counts(values: Mapping[str, int]) -> str:
    """As in `18 log, 9 synthetic`."""
    return ", ".join(f"{count:,} {name}" for name, count in values.items() if count) or "none"
