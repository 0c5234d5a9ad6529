"""A cross-encoder that scores how well a text answers a question."""

from collections.abc import Sequence

from goldlist.local import runtime
from goldlist.text import language

ENGLISH = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"


def model_for(*texts: str) -> str:
    return ENGLISH if all(language(text) == "en" for text in texts) else MULTILINGUAL


def relevance(pairs: Sequence[tuple[str, str]], model: str = ENGLISH) -> list[float]:
    """Log-odds for each (question, text): above 0, the text is likelier to answer than not."""
    return [float(row[0]) for row in runtime.classify(model, pairs)]
