"""Files and folders appear whole or not at all.

Each is made in a scratch folder beside its place. Git ignores that folder, and its writer holds a lock in
it, so a later command can tell what a killed one left and remove it.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".tmp-goldlist-"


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

    # The .gitignore is written after the lock is taken, so a folder that is just being made is passed over.
    for marker in [marker for folder in folders for marker in folder.glob(f"{_PREFIX}*/.gitignore")]:
        with suppress(OSError):  # Its writer is at work, or has just finished.
            FileLock(marker.with_name("lock"), blocking=False).acquire().lock.release()
            shutil.rmtree(marker.parent)


@contextmanager
def _scratch_folder(path: Path) -> Iterator[Path]:
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        clear_scratch([path.parent])
        with (
            tempfile.TemporaryDirectory(prefix=_PREFIX, dir=path.parent, ignore_cleanup_errors=True) as name,
            FileLock(Path(name, "lock")),
        ):
            Path(name, ".gitignore").write_text("*\n")
            yield Path(name)
    except OSError as error:
        error.filename = path if _PREFIX in str(error.filename or _PREFIX) else error.filename
        raise
