"""The [expert] table of goldlist.toml."""

from pydantic import Field

from goldlist.records.base import Record


class ExpertSettings(Record):
    """Cases that experts wrote."""

    files: list[str] = Field(default_factory=list)
    """Tables or YAML files of cases, for `build`."""
    columns: dict[str, str] = Field(default_factory=dict)
    """Columns with unusual names, as in `{ question = "Ticket subject", answer = "reply.text" }`."""
