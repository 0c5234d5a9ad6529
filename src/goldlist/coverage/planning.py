"""Turns gaps into the fewest questions to write."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from goldlist.coverage.audit import Gap
from goldlist.synthesis.cells import Cell, aims

_WITHOUT_EVIDENCE = ("unanswerable", "tool_use")


def cells_for(gaps: Sequence[Gap], writable: Collection[str]) -> list[Cell]:
    """One cell a question. A question counts for a type, a difficulty and a scenario at once where it can.

    Types that are not `writable` get no cell.
    """
    cells: list[Cell] = []
    for dimension in ("type", "difficulty", "scenario", "doc"):
        for gap in gaps:
            if gap.dimension != dimension or (dimension == "type" and gap.value not in writable):
                continue
            setting: dict[str, Any] = {dimension: gap.value}
            free = [at for at, cell in enumerate(cells) if _can_take(cell, gap)]
            # Types with the fewest difficulties to choose from go first, which leaves the others free.
            free.sort(key=lambda at: len(set(aims(cells[at].type or ""))))
            for at in free[: gap.missing]:
                cells[at] = replace(cells[at], **setting)
            cells += [Cell(**setting)] * (gap.missing - len(free))
    return cells


def _can_take(cell: Cell, gap: Gap) -> bool:
    if getattr(cell, gap.dimension) is not None:
        return False
    if gap.dimension == "doc":
        return cell.scenario is None and cell.type not in _WITHOUT_EVIDENCE
    return gap.dimension != "difficulty" or cell.type is None or gap.value in aims(cell.type)
