"""How figures are written for people, in the terminal and in every report. Files and settings hold 0 to 1."""

from goldlist.stats.intervals import Interval

_EQUAL = 1e-9


def percent(share: float | None, beside: float | None = None) -> str:
    """Whole per cent. Only 0 is 0% and only 1 is 100%, and no share is rounded onto the limit `beside` it."""
    if share is None:
        return "–"
    if _EQUAL < share < 0.005 or 0.995 <= share < 1 - _EQUAL:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    places = 0
    while beside is not None and _side(round(share, places + 2), beside) != _side(share, beside):
        places += 1
    return f"{share:.{places}%}"


def limit(share: float | None) -> str:
    """A threshold, exactly as it was set."""
    return "–" if share is None else f"{share * 100:g}%"


def span(low: float | None, high: float | None) -> str:
    """As in `65–80%`."""
    return "–" if low is None or high is None else f"{percent(low)[:-1]}–{percent(high)}"


def with_span(interval: Interval) -> str:
    """As in `73% (65–80%)`."""
    return f"{percent(interval.mean)} ({span(interval.low, interval.high)})"


def points(difference: float) -> str:
    """A signed difference in percentage points."""
    rounded = round(difference * 100, 1)
    return f"{rounded:+.1f}".replace("-", "−") if rounded else "0.0"


def size(difference: float) -> str:
    """The same without its sign."""
    return points(abs(difference)).lstrip("+")


def shift(difference: Interval) -> str:
    """As in `+3.5 (−1.0 … +8.0)`."""
    return f"{points(difference.mean)} ({points(difference.low)} … {points(difference.high)})"


def dollars(usd: float) -> str:
    return f"${usd:,.{4 if 0 < usd < 0.1 else 2}f}"


def _side(share: float, mark: float) -> int:
    return (share > mark + _EQUAL) - (share < mark - _EQUAL)
