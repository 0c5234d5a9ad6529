"""Agreement between two raters."""

from collections import Counter
from collections.abc import Hashable, Sequence


def cohen_kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> float | None:
    """None when chance alone would give full agreement, as when both raters used one label."""
    agreed = sum(a == b for a, b in zip(first, second, strict=True))
    theirs, size = Counter(second), len(first)
    by_chance = sum(count * theirs[label] for label, count in Counter(first).items())
    return None if by_chance == size**2 else (agreed * size - by_chance) / (size**2 - by_chance)
