"""The [report] table of goldlist.toml."""

from typing import Literal

from goldlist.records.base import Record


class ReportSettings(Record):
    """The report of a run."""

    language: Literal["auto", "en", "zh"] = "auto"
    """`en` or `zh`; `auto` follows the language of most questions."""
