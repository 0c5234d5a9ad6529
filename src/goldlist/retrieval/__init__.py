"""Finds passages for questions, and scores what a system found."""

from goldlist.retrieval.retriever import Retriever

__all__ = ["Retriever"]
