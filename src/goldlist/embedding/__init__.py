"""Turns text into unit vectors."""

from goldlist.embedding.embedder import ENGLISH, MULTILINGUAL, PAIRS, Embedder, Vectors, load_embedder, unit

__all__ = ["ENGLISH", "MULTILINGUAL", "PAIRS", "Embedder", "Vectors", "load_embedder", "unit"]
