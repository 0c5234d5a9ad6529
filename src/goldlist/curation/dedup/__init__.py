"""Finds questions that ask the same thing, and keeps apart those that only look alike."""

from goldlist.curation.dedup.agreement import Details
from goldlist.curation.dedup.cases import CaseIndex, Match, absorb, came_in_conflict, conflict_note
from goldlist.curation.dedup.duplicates import Duplicate, Search

__all__ = [
    "CaseIndex",
    "Details",
    "Duplicate",
    "Match",
    "Search",
    "absorb",
    "came_in_conflict",
    "conflict_note",
]
