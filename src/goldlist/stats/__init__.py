"""Means with honest intervals, paired comparisons, and agreement."""

from goldlist.stats.estimates import Estimate, summarize, summarize_all

__all__ = ["Estimate", "summarize", "summarize_all"]
