"""Tells which sentences and questions make sense to someone who has not seen the page."""

import re
from collections.abc import Sequence

from goldlist.local.content import content
from goldlist.local.statements import Statement

_CODE = re.compile(r"`[^`]*`")
_NAME = re.compile(r"`[^`]+`|(?<=[\w,] )\"?(?!I\b)[A-Z]\w+")
_POINTS = re.compile(
    r"""\b(?:this|these|those|here|above|below|previous(?:ly)?|earlier|following|former|latter
        |next\s+(?:section|chapter)
    | (?:the|an|our|in)\s+examples?|tutorial|chapter|let['’]s|we|our|us|the\s+same(?!\s+time)|as\s+before
        |(?:explained|described|shown)\s+in|(?-i:I)\s+have\s+been|such\s+(?!as)
    | (?:do|does|for|of|with|in|to|like|use|from|achieve|at|provide)\s+that|that\s+(?:way|case))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CONTINUES = re.compile(
    r"""(?:And|But|So|Or|Then|Now|Also|That|It|Its|They|Their|He|She|His|Her|There|However|Thus|Therefore
        |Instead|Otherwise
    | Nevertheless|Still|Next|Finally|Again|Both|Other|Another|Later|Similarly|Here|Imagine|Suppose|Say|I|My
        |For\s+example)\b""",
    re.VERBOSE,
)
_UNCLEAR = re.compile(
    r"""\b(?:it|its|they|them|their|he|she|his|her|him|there(?<!is\sthere)(?<!are\sthere)|then|else|also|too
        |again|still|ones?|etc
    | others?|another|both|either|something|anything|everything|things?|stuff|instead|additional
        |extra(?=\s\w+s\b)|more|well
    | passage|article|sentence|author|mentioned|described|so)\b | \bthat\W*$ | \b(?:the|an?|and|or)\?""",
    re.IGNORECASE | re.VERBOSE,
)
_DEFINITE = re.compile(
    r"\bthe ((?:[\w'’`\"./-]+ ){0,3}?[\w'’`\"./-]+)(?= (?:(of|for|that|which|who|in|on|from|between)|is|are"
    r"|was|were|to|and|or|with|as|by|has|have|does|do|will|can|when|if)\b|[?,])"
)
_ONE_OF_A_KIND = re.compile(r"(?:default|maximum|minimum|\w+est) \S+ \S")
_QUESTION_WORDS = range(3, 22)


def is_self_contained(sentence: str) -> bool:
    """It neither continues the sentence before it nor points at the page."""
    plain = _CODE.sub("X", sentence)
    return not (_CONTINUES.match(plain) or _POINTS.search(plain)) and plain[0].isupper()


def is_whole(evidence: Sequence[Statement]) -> bool:
    """It is not cut off inside a link or brackets, nor after the first item of the list that it announces."""
    plain = _CODE.sub("X", " ".join(statement.text for statement in evidence if statement.kind != "code"))
    items = {statement.block for statement in evidence if statement.kind == "item"}
    lone_item = len(items) == 1 and evidence[0].kind == "sentence"
    return is_paired(plain) and not (lone_item or "](" in plain)


def is_paired(text: str) -> bool:
    return all(text.count(left) == text.count(right) for left, right in ("[]", "()", "（）", "「」", "《》"))


def is_askable(question: str, headings: Sequence[str], source: str = "") -> bool:
    """It names its topic, and no word of it refers to something that only the page introduces.

    A compound noun of the `source` sentence, as in `the courier drive`, names a thing well enough.
    """
    plain = _CODE.sub("X", question).replace("does it take", "is")
    if len(plain.split()) not in _QUESTION_WORDS or _POINTS.search(plain) or _UNCLEAR.search(plain):
        return False
    if " - " in plain or question.count('"') % 2 or question.count("`") % 2:
        return False
    topic = content(" ".join(headings)).distinct
    for phrase, qualifier in _DEFINITE.findall(question):
        compound = " " in phrase and f" {' '.join(phrase.split()[:2]).lower()} " in f" {source.lower()} "
        if not (
            qualifier
            or compound
            or _ONE_OF_A_KIND.match(phrase)
            or _NAME.search(f"the {phrase}")
            or content(phrase).distinct <= topic
        ):
            return False
    asked = content(question).distinct
    return bool(_NAME.search(question) or asked & topic or (source and len(asked) >= 4))


def names_a_topic(heading: str) -> bool:
    plain = _CODE.sub("X", heading)
    return not (_POINTS.search(plain) or _UNCLEAR.search(plain)) and len(content(heading).distinct) >= 2
