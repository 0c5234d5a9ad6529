"""The terms that a text is searched by."""

import re
import threading

import Stemmer

from goldlist.text import terms

_COMMON = frozenset(
    """
    a an and are as at be been but by can could did do does for from had has have how i if in into is it
    its me my of on or s should so such that the their then there these they this to was we were what when
    where which who whom whose why will with would you your
    """.split()
)
_CHINESE_QUESTION_WORDS = re.compile(
    "请问|为什么|是什么|什么|怎么样|怎么|怎样|如何|哪些|哪个|哪里|多少|是否|[吗呢]"
)

_thread = threading.local()


def search_terms(text: str) -> list[str]:
    """Stems of words, and character pairs for Chinese and Japanese, without the words that only ask."""
    if not hasattr(_thread, "stemmer"):
        _thread.stemmer = Stemmer.Stemmer("english", 100_000)  # a stemmer serves one thread
    found = terms(text if text.isascii() else _CHINESE_QUESTION_WORDS.sub(" ", text))
    kept = [term for term in found if term not in _COMMON]
    return list(_thread.stemmer.stemWords(kept))
