"""Finds questions that ask the same thing, and keeps apart those that only look alike."""

from goldlist.curation.dedup.agreement import Details
from goldlist.curation.dedup.cases import CaseIndex, Deduplicated, Match, absorb, conflict_note, dedup_cases
from goldlist.curation.dedup.duplicates import Duplicate, Search, find_duplicates

__all__ = [
    "CaseIndex",
    "Deduplicated",
    "Details",
    "Duplicate",
    "Match",
    "Search",
    "absorb",
    "conflict_note",
    "dedup_cases",
    "find_duplicates",
]
