"""Traffic weights, from the draws of whichever cases are in hand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from goldlist.records.case import Case
from goldlist.records.traffic import Asking, Draw, Sample, TrafficSummary

HEAD = "head"

Held = list[tuple[int, Draw]]
"""Draws, each with the position of its case."""


def assign_weights(cases: Sequence[Case]) -> tuple[list[Case], TrafficSummary | None]:
    """Give each case the number of logged queries that it stands for among these cases.

    Pass the approved cases alone: the traffic of a case that is absent goes to others of its stratum.
    The summary is None when no case was drawn from a log.
    """
    weights = [0.0] * len(cases)
    by_sample: dict[str, Held] = defaultdict(list)
    samples: dict[str, Sample] = {}
    represented = 0.0
    for position, case in enumerate(cases):
        for draw in {draw.model_dump_json(): draw for draw in case.provenance.draws}.values():
            if draw.sample:
                samples[draw.sample.id] = draw.sample
                by_sample[draw.sample.id].append((position, draw))
            else:
                weights[position] += draw.count
                represented += draw.count

    rates = {name: len(held) / samples[name].queries for name, held in by_sample.items()}
    for name, held in by_sample.items():
        for position, draw, weight, covered in _within_sample(held, samples[name]):
            # Traffic that several samples saw is divided among them, by how densely each drew.
            part = fmean(
                rates[name] / sum(rates[one] for one in samples if one == name or _saw(samples[one], asking))
                for asking in list[Draw | Asking]([draw, *draw.others])
            )
            weights[position] += weight * part
            represented += covered * part

    weighted = [
        case.model_copy(update={"weight": round(weight, 4)})
        for case, weight in zip(cases, weights, strict=True)
    ]
    if not (total := sum(weights)):
        return weighted, None
    return weighted, TrafficSummary(
        cases=sum(weight > 0 for weight in weights),
        queries=round(total),
        represented=round(min(represented / total, 1.0), 4),
        effective_size=round(total**2 / sum(weight**2 for weight in weights), 1),
        windows=sorted({draw.window for case in cases for draw in case.provenance.draws}),
    )


def _within_sample(held: Held, sample: Sample) -> Iterator[tuple[int, Draw, float, float]]:
    """Each draw with its weight, and the part of that weight which lies in its own stratum."""
    strata: dict[str, Held] = defaultdict(list)
    for position, draw in held:
        strata[draw.stratum].append((position, draw))
    absent = max(1 - len(held) / sample.size, 0.0)
    found = []
    for members in strata.values():
        portions = sum(draw.portion for _, draw in members)
        for position, draw in members:
            share = (draw.stratum_queries or portions) * draw.portion / portions
            # A small stratum is the likeliest to lose all its cases, so those that are left make up for it.
            weight = share / (1 - absent**draw.stratum_size)
            found.append((position, draw, weight, draw.portion if draw.stratum == HEAD else share))
    # A heavy case swells the total that it is divided by, so on average it would get too little.
    of_case: dict[int, float] = defaultdict(float)
    for position, _, weight, _ in found:
        of_case[position] += weight
    total = sum(of_case.values())
    lift = {position: 1 / (1 - absent * weight / total) for position, weight in of_case.items()}
    scale = sample.queries / sum(weight * lift[position] for position, weight in of_case.items())
    for position, draw, weight, covered in found:
        yield position, draw, weight * lift[position] * scale, covered


def _saw(sample: Sample, draw: Draw | Asking) -> bool:
    last_lines = [sample.logs[mark] for mark in draw.marks if mark in sample.logs]
    if not last_lines:
        return False
    if draw.time is not None and sample.first is not None and sample.last is not None:
        return sample.first <= draw.time <= sample.last
    return draw.line <= max(last_lines)
