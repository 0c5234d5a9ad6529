"""What a text is about: its content words, stemmed, and its numbers, however they are spelled."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import Stemmer

from goldlist.text import UNSPACED
from goldlist.text.segments import without_accents
from goldlist.text.tokens import mask, tokens


def vocabulary(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


FUNCTION_WORDS = vocabulary(
    """a an the and or but nor so yet if then than that this these those there here it its itself they them
    their he him his she her i me my we us our you your is are was were be been being am do does did done
    doing have has had having can could may might must shall should will would of in on at to for from by
    with as into onto about via per also too very just such each any some which who whom whose what when
    where why how s t d ll re ve m not no yes please
    的 了 吗 呢 吧 啊 是 在 和 与 或 及 也 就 都 而 之 其 这 那 个 我 你 您 他 她 它 们 把 被 将 会 要 可
    以 能 请 什 么 怎 哪 谁 何 如 为 有 对 于 不 没"""
)
_NEGATION = re.compile(
    r"\b(?:not|no(?![.,] ?\d)|never|cannot|none|neither|nor|without|non|except)\b"
    r"|\bun(?:able|supported|available)\b|n['’]t\b|不(?![仅但同过少错久断])"
    r"|没|无(?![线论])|未(?!来)|禁止|勿",
    re.IGNORECASE,
)
_CONTRACTION = re.compile(r"\b(?:can['’]t|cannot|won['’]t)\b|n['’]t\b", re.IGNORECASE)
_CHARACTER = re.compile(f"[{UNSPACED}]")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_SPELLED = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), start=2)},
    **{word: value for value, word in enumerate(_ORDINALS.split(), start=1)},
    "twice": 2,
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "万": 10**4, "亿": 10**8}
_HAN_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "〇": 0, "两": 2}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
# These are as often pronouns, adverbs or parts of words as they are counts.
_LOOSE_NUMBERS = vocabulary("one first second 一 零 十 百 千 万 亿 一一 万一 千万")
_SIGNS = {"%": "percent", "$": "dollar", "€": "euro", "£": "pound", "¥": "yuan", "&": "and"}


@dataclass(frozen=True)
class Content:
    words: tuple[str, ...]
    """In order. A number is written in digits, and each Chinese character is a word."""
    numbers: frozenset[str]
    """The words that are certainly numbers."""
    negated: bool

    @property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.words)

    @property
    def pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset(pairwise(self.words))


@lru_cache(maxsize=20_000)
def content(text: str) -> Content:
    spelled = mask(_ORDINAL_ENDING.sub("", _CONTRACTION.sub(" not", text)))
    found: list[str] = []
    numbers: set[int] = set()
    value, in_words, end = None, False, 0
    for token in tokens(spelled):
        if spelled[end : token.start].strip(" -"):
            value = None
        word = _SIGNS.get(token.word, token.word)
        number = _number(word)
        if value is not None and word in _SCALES:
            number = value * _SCALES[word]
            found.pop()
            numbers.add(len(found))
        elif value and in_words and value % 10 == 0 and word in _SPELLED and number and value >= 2 * number:
            number += value
            found.pop()
        if number and re.search(r"(?:^|[\s(])-$", spelled[max(token.start - 2, 0) : token.start]):
            number = -number
        if number is not None:
            if word not in _LOOSE_NUMBERS:
                numbers.add(len(found))
            found.append(f"{number:.12g}")
        elif word not in FUNCTION_WORDS and word[0].isalnum() | word[-1].isalnum():
            if word[0].isdigit():
                numbers.add(len(found))
            found.append(stem(word))
        value, in_words, end = number, word.isalpha(), token.end
    return Content(tuple(found), frozenset(found[i] for i in numbers), bool(_NEGATION.search(text)))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    plain = without_accents(word)
    return str(Stemmer.Stemmer("english").stemWord(plain)) if plain.isascii() else word


def length(found: Iterable[str]) -> float:
    """A count of words in which a Chinese character is half of one."""
    return sum(0.5 if _CHARACTER.fullmatch(word) else 1 for word in found)


def share(part: frozenset[object], whole: frozenset[object], *, empty: float = 1.0) -> float:
    """How much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else empty


def _number(word: str) -> float | None:
    if word in _SPELLED:
        return _SPELLED[word]
    if re.fullmatch(r"(?:\d{1,3}(?:,\d{3})+|\d{1,12})(?:\.\d{1,2})?|\d{1,2}:00", word):
        return float(word.removesuffix(":00").replace(",", ""))
    if all(character in _HAN_DIGITS or character in _HAN_SCALES for character in word):
        return _han_number(word)
    return None


def _han_number(word: str) -> int:
    total = section = digits = 0
    for character in word:
        if character in _HAN_DIGITS:
            digits = digits * 10 + _HAN_DIGITS[character]
        elif (scale := _HAN_SCALES[character]) < 10**4:
            section, digits = section + (digits or 1) * scale, 0
        else:
            total, section, digits = total + (section + digits or 1) * scale, 0, 0
    return total + section + digits
