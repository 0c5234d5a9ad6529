"""Tells questions from greetings and junk, and which of them lean on earlier turns."""

import re
from functools import lru_cache
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from goldlist.text import HAN, fold

LONGEST = 4000

_EDGES = " .,!?~;:。、…"
_PERSONAL = re.compile(r"(?<![\w.+-])[\w.+-]+@[a-z0-9-]+\.[a-z.]+|\d{9,}", re.ASCII)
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
    r"|(?:asd|sdf|qwe|zxc|jkl|fgh)[a-z;]*|(.{1,2})\1{2,}|https?://\S+|[a-z]"
)
_LETTER = re.compile(r"[^\W\d_]")
_FOLLOW_UP = re.compile(
    r"""^(?:(?:ok(?:ay)?|thanks|yes|no)\W+)?
        (?:and|but|also|so|then|or|what\ about|how\ about|what\ if|why\ not|same)\b
    | \b(?: instead | as\ well | too$ | you\ (?:said|mentioned) | tell\ me\ more | what\ else
          | the\ (?:same|other|former|latter|above|(?:first|second|last)\ one) )\b
    | ^(?:\S+\ ){0,6}?(?:it(?!\ (?:possible|safe|ok|okay|true|necessary|take\ to)\b)
          | its | they | them | those | these | that | this | one)\b
    | ^(?:好的?\W*)?(?:那|还有|然后|另外|如果是|所以|但是|也) | ^.{1,8}呢$
    | 它 | [这那][个些样种么] | 上[面述] | 刚才 | [前后]者 | 继续 | 还是不""",
    re.VERBOSE,
)
_HAN = re.compile(f"[{HAN}]")


class Query(NamedTuple):
    key: int
    """Ignores case, spacing, final punctuation, e-mail addresses and long numbers."""
    dropped: str | None
    """`empty`, `greeting`, `junk` or `too_long`."""


def classify(question: str) -> Query:
    return Query(0, "too_long") if len(question) > LONGEST else _classify(question)


@lru_cache(maxsize=1 << 16)
def _classify(question: str) -> Query:
    text = fold(question).strip(_EDGES)
    if not question.strip():
        return Query(0, "empty")
    if not _LETTER.search(text) or _JUNK.fullmatch(text):
        return Query(0, "junk")
    if _PLEASANTRY.fullmatch(text):
        return Query(0, "greeting")
    return Query(xxh3_64_intdigest(_PERSONAL.sub("#", text).encode(errors="replace")), None)


def is_follow_up(question: str) -> bool:
    """Errs towards yes: history that was not needed does less harm than a question that makes no sense."""
    return len(question) <= LONGEST and _is_follow_up(question)


@lru_cache(maxsize=1 << 16)
def _is_follow_up(question: str) -> bool:
    text = fold(question).strip(_EDGES)
    short = len(text) <= 4 if _HAN.search(text) else text.count(" ") < 2
    return short or bool(_FOLLOW_UP.search(text))
