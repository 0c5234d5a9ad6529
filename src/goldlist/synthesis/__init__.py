"""Writes questions from documents, checks them, and drafts answers for questions that have none."""
