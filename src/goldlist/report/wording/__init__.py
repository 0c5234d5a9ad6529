"""The report's words, one TOML file a language, and how it writes numbers."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from goldlist.judging.metrics import meaning
from goldlist.records.base import Usage
from goldlist.records.run import Run
from goldlist.stats import Estimate

Language = Literal["en", "zh"]


class Words:
    """`words("cases.count", n=3)` fills in a phrase. A pair of phrases is its singular and plural."""

    def __init__(self, language: Language) -> None:
        self.language = language
        path = Path(__file__).with_name(f"{language}.toml")
        self.tables: dict[str, dict[str, str | list[str]]] = tomllib.loads(path.read_text(encoding="utf-8"))

    def __call__(self, key: str, **values: object) -> str:
        table, name = key.split(".")
        phrase = self.tables[table][name]
        if isinstance(phrase, list):
            phrase = phrase[values["n"] != 1]
        return phrase.format(**{k: f"{v:,}" if isinstance(v, int) else v for k, v in values.items()})

    def label(self, table: str, name: str) -> str:
        """The name of a metric or category. The user's own names stay as they are."""
        return str(self.tables.get(table, {}).get(name, name))

    def meaning(self, metric: str) -> str:
        return str(self.tables.get("meaning", {}).get(metric) or meaning(metric))

    def join(self, sentences: Iterable[str]) -> str:
        return ("" if self.language == "zh" else " ").join(sentences)

    def interval(self, low: float | None, high: float | None) -> str:
        return "–" if low is None or high is None else f"{percent(low)[:-1]}–{percent(high)}"

    def counts(self, estimate: Estimate) -> str:
        return self(
            "quality.counts", n=estimate.failed, **estimate.model_dump(include={"scored", "not_applicable"})
        )

    def list_of(self, run: Run, cases: int) -> str:
        """Which cases a run asked."""
        origin = run.version or self("page.pool" if run.draft else "page.file")
        tier = [self("page.quick")] if run.tier == "quick" else []
        return " · ".join([origin, *tier, self("page.cases", n=cases)])

    def costs(self, usage: Usage, latency_s: tuple[float, float] | None) -> list[tuple[str, str]]:
        costs = {
            "usd": self("cost.unknown")
            if usage.usd is None
            else f"${usage.usd:,.{4 if 0 < usage.usd < 0.1 else 2}f}",
            "requests": f"{usage.requests:,}",
            "stored": f"{usage.stored:,}",
            "tokens": f"{usage.input_tokens:,} / {usage.output_tokens:,}",
        }
        if latency_s:
            costs["latency"] = "{:.2f} s / {:.2f} s".format(*latency_s)
        return [(self(f"cost.{name}"), value) for name, value in costs.items()]


def percent(share: float | None) -> str:
    """Whole per cent. Only 0 is 0% and only 1 is 100%."""
    if share is None:
        return "–"
    if 1e-9 < share < 0.005 or 0.995 <= share < 1 - 1e-9:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def points(difference: float) -> str:
    """A signed difference in percentage points."""
    rounded = round(difference * 100, 1)
    return f"{rounded:+.1f}".replace("-", "−") if rounded else "0.0"
