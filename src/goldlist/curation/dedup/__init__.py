"""Finds questions that ask the same thing, and keeps apart those that only look alike."""

from goldlist.curation.dedup.agreement import Details
from goldlist.curation.dedup.cases import CaseIndex, Match, absorb, conflict_note
from goldlist.curation.dedup.duplicates import Duplicate, Search

__all__ = ["CaseIndex", "Details", "Duplicate", "Match", "Search", "absorb", "conflict_note"]
