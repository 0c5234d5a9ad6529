"""What kind of answer a question asks for."""

import re
from collections.abc import Sequence
from typing import Literal

from goldlist.records.case import Turn

Kind = Literal["fact", "explanation", "yes_no"]

_EXPLANATION = re.compile(
    r"""\bhow\s+(?:do|does|did|can|could|should|would|to|is|are)\b | \bwhy\b
    | \b(?:steps|difference|explain|describe)\b
    | \bwhat\s+(?:happens|should\s+i\s+do) | 如何 | 怎[么样] | 为什么 | 为何 | 步骤 | 区别""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKING_WORD = re.compile(
    r"\b(?:what|which|who|whom|whose|when|where|why|how)\b|什么|多[少久长大]|哪|谁|几|何时|如何|怎[么样]",
    re.IGNORECASE,
)
_YES_NO = re.compile(
    r"""(?:^|[.,;?]\s+)(?:is|are|was|were|am|do|does|did|can|could|may|must|should|will|would|has
        |have)(?:n['’]t)?\s
        (?!you\s+(?:please\s+)?(?:tell|explain|show|say))(?!.*\bor\b)[^.?]*\??\s*$
    | 吗[？?]?$ | 是否 | 能否 | 可否 | (?P<verb>\w)[不没](?P=verb)""",
    re.IGNORECASE | re.VERBOSE,
)
_SECOND_QUESTION = re.compile(
    r"\band\s+(?:\w+\s+)?(?:what|which|who|when|where|why|how)\b|[?？].*[?？]", re.IGNORECASE
)


def kind(question: str) -> Kind:
    question = question.strip()
    if _YES_NO.search(question) and not _ASKING_WORD.match(question):
        return "yes_no"
    return "explanation" if _EXPLANATION.search(question) else "fact"


def has_asking_word(question: str) -> bool:
    return bool(_ASKING_WORD.search(question))


def is_compound(question: str) -> bool:
    """Whether it asks for two things."""
    chinese = [word for word in _ASKING_WORD.findall(question) if not word.isascii()]
    return len(chinese) > 1 or bool(_SECOND_QUESTION.search(question))


def in_context(question: str, history: Sequence[Turn]) -> str:
    """A follow-up after the user's previous turn, which usually names what it is about."""
    earlier = [turn.content for turn in history if turn.role == "user"]
    return " ".join([*(text.rstrip("?？") + "." for text in earlier[-1:]), question])
