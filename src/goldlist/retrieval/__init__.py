"""Finds passages for questions, and scores what a system found."""

from goldlist.retrieval.retriever import Retriever, build_retriever

__all__ = ["Retriever", "build_retriever"]
