"""The user's documents: reading them, splitting them and finding quotes in them."""

from goldlist.corpus.boilerplate import is_informative
from goldlist.corpus.collection import Corpus
from goldlist.corpus.loading import load_corpus
from goldlist.corpus.quotes import anchor, locate

__all__ = ["Corpus", "anchor", "is_informative", "load_corpus", "locate"]
