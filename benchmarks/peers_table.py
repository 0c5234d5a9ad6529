"""One line of the comparison with the peers."""

from dataclasses import dataclass

HEADER = "| Work | goldlist | Beside | Result | Target | Met |\n|---|---|---|---|---|---|"


@dataclass
class Line:
    work: str
    ours: str
    beside: str
    result: str
    target: str
    met: bool

    def __str__(self):
        cells = self.work, self.ours, self.beside, self.result, self.target, "yes" if self.met else "**no**"
        return f"| {' | '.join(cells)} |"


def faster(work, ours_s, peer, peer_s, *, target):
    ratio = peer_s / ours_s
    return Line(
        work, f"{ours_s:.2f} s", f"{peer}, {peer_s:.2f} s", f"{ratio:.2f}x", f"{target}x", ratio >= target
    )
