"""Files and folders appear whole or not at all.

Each is made in a scratch folder beside its place. Git ignores that folder, and its writer holds a lock in
it, so a later command can tell what a killed one left and remove it.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".tmp-goldlist-"
_LOCKED_WITHIN_S = 60


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path. The file or folder made there takes `path`'s place when the block succeeds."""
    with _scratch_folder(path) as folder:
        scratch = folder / f"new-{path.name}"
        yield scratch
        for written in scratch.rglob("*") if scratch.is_dir() else [scratch]:
            if written.is_file():
                with written.open("rb+") as handle:
                    os.fsync(handle.fileno())
        with suppress(OSError):  # There may be no file yet, or a file system without modes.
            shutil.copymode(path, scratch)
        scratch.replace(path)


def clear_scratch(folders: Iterable[Path]) -> None:
    """Remove what killed commands left in these folders."""
    from filelock import FileLock

    for folder in [found for parent in folders for found in parent.glob(f"{_PREFIX}*")]:
        with suppress(OSError):  # Its writer is at work, or has just finished.
            # A folder that holds no file yet may be about to be locked.
            if any(folder.glob("work/new-*")) or time.time() - folder.stat().st_mtime > _LOCKED_WITHIN_S:
                FileLock(folder / "work" / "lock", blocking=False).acquire().lock.release()
                _remove(folder)


@contextmanager
def _scratch_folder(path: Path) -> Iterator[Path]:
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        clear_scratch([path.parent])
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=path.parent))
        try:
            (folder / ".gitignore").write_text("*\n")
            with FileLock(folder / "work" / "lock"):
                yield folder / "work"
        finally:
            _remove(folder)
    except OSError as error:
        if error.errno and _PREFIX in str(error.filename or _PREFIX):
            error.filename = path
        raise


def _remove(folder: Path) -> None:
    """The .gitignore goes last, so that a kill leaves nothing for git to offer."""
    for part in (folder / "work", folder):
        shutil.rmtree(part, ignore_errors=True)
