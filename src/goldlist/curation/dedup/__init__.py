"""Finds questions that ask the same thing, and keeps apart those that only look alike."""

from goldlist.curation.dedup.cases import CaseIndex, Deduplicated, Match, absorb, conflict_note, dedup_cases
from goldlist.curation.dedup.index import Duplicate, TextIndex, find_duplicates

__all__ = [
    "CaseIndex",
    "Deduplicated",
    "Duplicate",
    "Match",
    "TextIndex",
    "absorb",
    "conflict_note",
    "dedup_cases",
    "find_duplicates",
]
