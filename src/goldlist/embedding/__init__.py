"""Turns text into unit vectors."""

from goldlist.embedding.embedder import ENGLISH, MULTILINGUAL, Embedder, Vectors, load_embedder, unit

__all__ = ["ENGLISH", "MULTILINGUAL", "Embedder", "Vectors", "load_embedder", "unit"]
