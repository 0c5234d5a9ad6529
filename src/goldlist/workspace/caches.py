"""SQLite files in the cache folder. What they hold can be made again, so their faults stop nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def cache_database(path: Path, table: str) -> Iterator[sqlite3.Connection]:
    """One transaction, which a database error ends quietly. A damaged file is deleted."""
    with closing(_connect(path, table)) as database:
        try:
            with database:
                yield database
        except sqlite3.Error as error:
            _discard_if_damaged(path, error)


def _connect(path: Path, table: str) -> sqlite3.Connection:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=10)
        database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    except (OSError, sqlite3.Error) as error:
        _discard_if_damaged(path, error)
        database = sqlite3.connect(":memory:")
    return database


def _discard_if_damaged(path: Path, error: Exception) -> None:
    if getattr(error, "sqlite_errorcode", None) in _DAMAGE:
        with suppress(OSError):
            path.unlink()
