"""The [expert] table of goldlist.toml."""

from goldlist.records.base import Record


class ExpertSettings(Record):
    """Cases that experts wrote."""

    files: list[str] = []  # noqa: RUF012
    """Tables or YAML files of cases."""
