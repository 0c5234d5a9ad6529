"""Decides which candidates enter the list: deduplication, quotas and the mix."""
