"""Pairs two runs case by case and decides whether the second is worse."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import Literal

from pydantic import Field

from goldlist.config.gate import GateSettings
from goldlist.records.base import Record
from goldlist.records.run import Result, Run
from goldlist.stats.estimates import MOST_FAILURES, cluster_of, failure_share
from goldlist.stats.notation import limit, percent
from goldlist.stats.paired import Difference, paired_difference

_FALSE_ALARMS = 0.05
_FLIP = 0.5

Pairs = list[tuple[Result, Result]]


class Change(Record):
    """One metric over the cases that both runs scored."""

    before: float
    after: float
    difference: Difference
    gated: bool
    verdict: Literal["regression", "inconclusive", "improvement", "held"]
    cases_needed: int | None = None
    """About how many cases would settle an inconclusive drop."""


class Flip(Record):
    """A case whose score on a gated metric moved by half the scale or more."""

    id: str
    question: str
    metric: str
    before: float
    after: float
    reason: str | None = None


class Comparison(Record):
    verdict: Literal["pass", "regression", "inconclusive"]
    paired: int
    unpaired: int
    """The candidate's cases that are new, changed or stale."""
    metrics: dict[str, Change]
    flips: list[Flip] = Field(default_factory=list)
    """Worst first."""
    obstacles: list[str] = Field(default_factory=list)
    """Why the candidate cannot pass, whatever its scores."""


def redefined(baseline: Run, candidate: Run) -> list[str]:
    """The metrics that the runs scored under different settings."""
    before = baseline.metric_settings
    return [name for name, text in candidate.metric_settings.items() if before.get(name, text) != text]


def mismatch(baseline: Run, candidate: Run, metrics: Collection[str | None]) -> str | None:
    """Why the two runs' scores on these metrics are not on one scale, if they are not."""
    if baseline.judge != candidate.judge:
        return f"the runs have different judges ({baseline.judge} and {candidate.judge})"
    edited = [
        name
        for name, fingerprint in baseline.prompt_hashes.items()
        if name.startswith(("judge/", "rubrics/"))
        and candidate.prompt_hashes.get(name) not in (None, fingerprint)
    ]
    if edited:
        return f"the judge's prompts differ ({', '.join(edited)})"
    if name := next((name for name in redefined(baseline, candidate) if name in metrics), None):
        before, after = baseline.metric_settings[name], candidate.metric_settings[name]
        return f"{name} was scored under different [judge] settings ({before}; then {after})"
    return None


def compare_results(
    baseline: Sequence[Result],
    candidate: Sequence[Result],
    gate: GateSettings | None = None,
    without: Collection[str] = (),
) -> Comparison:
    gate = gate or GateSettings()
    pairs = _pair(baseline, candidate)
    names = dict.fromkeys([*gate.metrics, *(name for _, result in pairs for name in result.scores)])
    metrics = {
        name: change for name in names if name not in without and (change := _change(pairs, name, gate))
    }
    verdicts = {change.verdict for change in metrics.values() if change.gated}
    obstacles = [
        f"{percent(share, MOST_FAILURES)} of the {side}'s cases failed; at most {limit(MOST_FAILURES)} may."
        for side, results in (("baseline", baseline), ("candidate", candidate))
        if (share := failure_share(results)) > MOST_FAILURES
    ]
    obstacles += [
        f"The baseline has {name} scores and the candidate has none."
        for name in gate.metrics
        if name not in metrics and any(old.scores.get(name) is not None for old, _ in pairs)
    ]
    if not verdicts:
        obstacles.append(f"The runs share no unchanged case with a score for {' or '.join(gate.metrics)}.")
    unsettled = obstacles or "inconclusive" in verdicts
    flips = [
        Flip(id=new.id, question=new.question, metric=name, before=a, after=b, reason=_reason(new, name))
        for name in gate.metrics
        for new, a, b in _scores(pairs, name)
        if abs(b - a) >= _FLIP
    ]
    return Comparison(
        verdict="regression" if "regression" in verdicts else "inconclusive" if unsettled else "pass",
        paired=len(pairs),
        unpaired=len(candidate) - len(pairs),
        metrics=metrics,
        flips=sorted(flips, key=lambda flip: flip.after - flip.before),
        obstacles=obstacles,
    )


def _pair(baseline: Sequence[Result], candidate: Sequence[Result]) -> Pairs:
    """By content, so that an edited case is left out and the order of rows does not matter."""
    earlier = defaultdict(list)
    for result in reversed(baseline):
        earlier[result.content].append(result)
    pairs = [(same.pop(), result) for result in candidate if (same := earlier[result.content])]
    return [(old, new) for old, new in pairs if not (old.stale or new.stale)]


def _scores(pairs: Pairs, metric: str) -> list[tuple[Result, float, float]]:
    """An error in the baseline is no score for the candidate to improve on."""
    scores = [
        (new, old.scores.get(metric), new.scores.get(metric))
        for old, new in pairs
        if metric not in old.errors
    ]
    return [(new, before, after) for new, before, after in scores if before is not None and after is not None]


def _reason(result: Result, metric: str) -> str | None:
    return result.errors.get(metric) or result.reasons.get(metric)


def _change(pairs: Pairs, metric: str, gate: GateSettings) -> Change | None:
    if not (scores := _scores(pairs, metric)):
        return None
    results, before, after = zip(*scores, strict=True)
    gated = metric in gate.metrics
    # Bonferroni: the gated metrics share the chance of a false alarm. No interval is narrower than 95%.
    tail = _FALSE_ALARMS / max(len(gate.metrics) if gated else 1, 2)
    difference = paired_difference(before, after, [cluster_of(result) for result in results], tail=tail)
    change = Change(
        before=fmean(before), after=fmean(after), difference=difference, gated=gated, verdict="held"
    )
    if round(-difference.mean, 9) > gate.max_drop:
        change.verdict = "regression" if difference.significant else "inconclusive"
        if not difference.significant:
            needed = difference.pairs * (difference.detectable / difference.mean) ** 2
            change.cases_needed = max(math.ceil(needed), difference.pairs + 5)
    elif difference.low > 0:
        change.verdict = "improvement"
    return change
