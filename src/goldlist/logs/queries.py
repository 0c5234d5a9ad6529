"""Tells questions from greetings and junk, and which of them lean on earlier turns."""

import re
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from goldlist.text import HAN, fold

LONGEST = 4000

_EDGES = " .,!?~;:。、…"
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[a-z0-9-]+\.[a-z.]+", re.ASCII)
_LONG_NUMBER = re.compile("[0-9][0-9]{8,}")
_PLEASANTRY = re.compile(
    r"""(?:(?:
        (?: hi+ | he+y+ | hel+o+ | hiya | yo | greetings | good\ (?:morning|afternoon|evening|night|day)
          | how\ are\ you | (?:are\ you|(?:is\ )?any(?:one|body))\ (?:there|here) | thanks? (?:\ you)?
          | thx | ty | cheers | ok(?:ay)? | yes | yeah | yep | no | nope | sure | great | cool | nice
          | perfect | got\ it | (?:good)?bye | see\ you | please | lol | never\ ?mind
          | that'?s\ all | that\ (?:helps|worked) )
        (?:\ (?:there|all|team|bot|again|a\ lot|(?:so|very)\ much|for\ (?:your|the)\ help))? (?![a-z])
        | [你您]好 | 在[吗么嘛不]在? | 有人[吗么] | 哈[喽啰] | 嗨 | (?:[早晚]上|[上中下]午)好 | [早晚]安
        | 谢谢[你您]? | 多谢 | (?:非常)?感谢 | 好的? | 收到 | (?:知道|明白)了? | 再见 | 拜拜 | 是的 | 没事了?
        | 辛苦了 | [嗯哦啊呀哈啦亲]
    ) [\W_]*+)++""",
    re.VERBOSE,
)
_JUNK = re.compile(
    r"(?:test(?:ing)?|测试(?:一下)?|ping|null|none|undefined|nan|n/a|foo|abc|\[object object\])[\d ]*"
    r"|(?:grand )?total|[合总]计|(?:asd|sdf|qwe|zxc|jkl|fgh)[a-z;]*|(.{1,2})\1{2,}|https?://\S+|[a-z]"
)
_LETTER = re.compile(r"[^\W\d_]")
_OPENER = re.compile(
    r"""(?:(?:ok(?:ay)?|thanks|yes|no)\W+)?
      (?:and|but|also|so|then|or|(?:what|how)\ about|what\ if|why\ not|same)\b
    | (?:好的?\W*)?(?:那|还有|然后|另外|如果是|所以|但是|也) | .{1,8}呢$""",
    re.VERBOSE,
)
_PRONOUNS = frozenset(["it", "it's", "its", "they", "them", "those", "these", "that", "this", "one"])
_EMPTY_IT = re.compile(r" it (?:possible|safe|ok|okay|true|necessary|take to) ")
_BACK_REFERENCE = re.compile(
    r""" \ (?: instead | as\ well | too\ $ | you\ (?:said|mentioned) | tell\ me\ more | what\ else
          | the\ (?:same|other|former|latter|above|(?:first|second|last)\ one) )""",
    re.VERBOSE,
)
_CHINESE_REFERENCE = re.compile("它|[这那][个些样种么]|上[面述]|刚才|[前后]者|继续|还是不")
_HAN = re.compile(f"[{HAN}]")


class Query(NamedTuple):
    key: int
    """Ignores case, spacing, final punctuation, e-mail addresses and long numbers."""
    dropped: str | None
    """`empty`, `greeting`, `junk` or `too_long`."""
    follow_up: bool = False
    """Errs towards yes: needless history does less harm than a question that makes no sense."""


def classify(question: str) -> Query:
    return Query(0, "too_long") if len(question) > LONGEST else _classify(question)


@lru_cache(maxsize=1 << 15)
def _classify(question: str) -> Query:
    text = fold(question).strip(_EDGES)
    if not _LETTER.search(text) or _JUNK.fullmatch(text):
        return Query(0, "junk" if question.strip() else "empty")
    if _PLEASANTRY.fullmatch(text):
        return Query(0, "greeting")
    masked = _LONG_NUMBER.sub("#", _ADDRESS.sub("#", text) if "@" in text else text)
    return Query(xxh3_64_intdigest(masked.encode(errors="replace")), None, _leans_back(text))


def _leans_back(text: str) -> bool:
    if _OPENER.match(text):
        return True
    if not text.isascii() and _HAN.search(text):
        return len(text) <= 4 or bool(_CHINESE_REFERENCE.search(text))
    words = text.split(" ", 7)
    if len(words) < 3 or _BACK_REFERENCE.search(f" {text} "):
        return True
    return not _PRONOUNS.isdisjoint(words[:7]) and not _EMPTY_IT.search(text)
