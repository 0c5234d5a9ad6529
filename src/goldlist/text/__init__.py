"""Words, sentences, wording and languages."""

from goldlist.text.languages import east_asian, language
from goldlist.text.segments import HAN, UNSPACED, fold, sentences, terms, words
from goldlist.text.tokens import wording

__all__ = ["HAN", "UNSPACED", "east_asian", "fold", "language", "sentences", "terms", "wording", "words"]
