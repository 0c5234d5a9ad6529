"""Reads a run's results as passes, failures and causes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from goldlist.judging.metrics import METRICS, THRESHOLDS, failed
from goldlist.records.run import Result, Run
from goldlist.report.model import Status

_PASS_MARK = THRESHOLDS["overall"]


@dataclass(frozen=True)
class Outcomes:
    run: Run
    results: Sequence[Result]
    metrics: list[str]
    """Those that were scored or failed for some case, in display order."""
    headline: str | None
    statuses: list[Status]

    @classmethod
    def of(cls, run: Run, results: Sequence[Result]) -> "Outcomes":
        scored = {name for result in results for name, score in result.scores.items() if score is not None}
        tried = scored.union(*(result.errors for result in results))
        metrics = [name for name in METRICS if name in tried] + sorted(tried.difference(METRICS))
        # A failed judge must not promote a retrieval score to "how good the system is".
        headline = next((name for name in metrics if name in scored or name == "correctness"), None)
        return cls(run, results, metrics, headline, [_status(result, run, headline) for result in results])

    def rows(self, test: Callable[[Result], object] = bool, status: Status | None = None) -> list[int]:
        """The rows that pass `test`, among those with `status` or else all that are not stale."""
        return [
            row
            for row, (result, has) in enumerate(zip(self.results, self.statuses, strict=True))
            if (has == status if status else has != "stale") and test(result)
        ]

    def score(self, row: int) -> float | None:
        return self.results[row].scores.get(self.headline or "")

    def cause(self, row: int) -> str | None:
        result = self.results[row]
        if self.statuses[row] != "failed":
            return "from_memory" if self.statuses[row] == "passed" and result.attribution else None
        return "no_reply" if result.reply and result.reply.error else result.attribution or "unknown"


def has_unsupported_claim(result: Result) -> bool:
    return any(claim.verdict != "supported" for claim in result.claims)


def _status(result: Result, run: Run, headline: str | None) -> Status:
    if result.stale:
        return "stale"
    verdict = failed(result, run.thresholds)
    if verdict is None and headline and (score := result.scores.get(headline)) is not None:
        verdict = score < run.thresholds.get(headline, _PASS_MARK)
    return "unscored" if verdict is None else "failed" if verdict else "passed"
