"""The [logs] table of goldlist.toml."""

from goldlist.records.base import Record


class LogSettings(Record):
    """Production logs to sample."""

    files: list[str] = []  # noqa: RUF012
    """Log files or trace exports."""
