"""Files that stand at the top of the repository and ship inside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def shipped(name: str) -> Path:
    """`name` is the path in the repository, such as `data/log.jsonl`."""
    installed = _PACKAGE / "_shipped"
    return (installed if installed.is_dir() else _PACKAGE.parents[1]) / name
