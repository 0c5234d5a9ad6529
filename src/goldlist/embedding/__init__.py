"""Turns text into unit vectors."""

from goldlist.embedding.embedder import ENGLISH, MULTILINGUAL, Embedder, Vectors, load_embedder

__all__ = ["ENGLISH", "MULTILINGUAL", "Embedder", "Vectors", "load_embedder"]
