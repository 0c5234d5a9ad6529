"""The change in a score over the same cases."""

import math
from collections.abc import Hashable, Sequence
from statistics import NormalDist

from goldlist.stats.intervals import Interval, critical, spread

_POWER = 0.8


class Difference(Interval):
    """After minus before."""

    pairs: int
    detectable: float
    """The smallest change that these pairs would show as significant four times in five."""

    @property
    def significant(self) -> bool:
        return self.high < 0 or self.low > 0


def paired_difference(
    before: Sequence[float],
    after: Sequence[float],
    clusters: Sequence[Hashable] | None = None,
    *,
    tail: float = 0.025,
) -> Difference:
    """The interval leaves a chance of `tail` on each side."""
    changes = [new - old for old, new in zip(before, after, strict=True)]
    sample = spread(changes, clusters)
    # One imagined change as large as the largest seen, as in Agresti and Min's interval: a sample
    # in which few scores moved does not show that none can.
    unseen = (max(map(abs, changes)) or 1.0) / len(changes)
    error, t = math.sqrt(sample.variance + unseen**2), critical(sample.size, tail)
    return Difference(
        mean=sample.mean,
        low=max(-1.0, sample.mean - t * error),
        high=min(1.0, sample.mean + t * error),
        pairs=len(changes),
        detectable=min(1.0, (t + NormalDist().inv_cdf(_POWER)) * error),
    )
