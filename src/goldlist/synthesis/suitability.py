"""Which passages are worth a question, and of which type. These are hints: the writer may still skip one."""

import re
from dataclasses import replace

from goldlist.corpus import is_informative
from goldlist.corpus.splitting import passage_limit
from goldlist.records.document import Document, Passage
from goldlist.text import words
from goldlist.text.tokens import mask

_NUMBER = r"(?<![\w.])\d[\d,.]*\s?(?:%|[a-z]{2,}|[天个元次年月日小分秒])"
_LIMIT = r"\b(?:at (?:least|most)|up to|within|maximum|minimum|limit\w*|exceed\w*)\b|最[多少大小长]|至少|超过|以[内上下]|[上下]限"
_RULE = r"\b(?:must|cannot|can't|only|never|required?|not (?:allowed|supported))\b|必须|不能|不得|只[能有会]|无法|仅"
_CUES = {
    "factual": rf"{_NUMBER}|{_RULE}|\b(?:default\w*|means|is an?|supports?|returns?)\b|默认|是一[个种]|是指|支持",
    "operational": r"^\s*\d+[.)、]\s?\D|```|\b(?:how to|steps?|you can (?:use|set|add|pass|declare|create|\w+ it)"
    r"|to (?:do|use|enable|disable|change|set|add|create|fix|get)|click|select|install|configure|go to)\b"
    r"|(?:^|[.:,*-] )(?:run|open|set|add|create|use|import|enter|choose|pass|declare|send|contact)\b"
    r"|如何|步骤|点击|选择|安装|配置|设置|可以(?:使用|通过|用)|首先|然后|导入|运行|申请|提交",
    "comparative": r"\b(?:vs\.?|versus|unlike|whereas|instead of|rather than|compared?|differences?|differs?"
    r"|in contrast|on the other hand|(?:more|less|\w{3,}er) than|alternatives?|either)\b|^\|[ :|-]+\|$"
    r"|相比|区别|不同于|与.{1,20}不同|而不是|而非|对比|差[异别]|另一方面|替代|比.{1,12}更|[前后]者",
    "inferential": rf"\b(?:if|unless|because|otherwise|except|therefore|as long as|that means)\b|{_LIMIT}"
    r"|如果|除非|因为|否则|因此|只要|意味着|若",
    "adversarial": f"{_NUMBER}|{_LIMIT}|{_RULE}",
    "boundary": f"{_NUMBER}|{_LIMIT}",
}
_PATTERNS = {name: re.compile(cues, re.IGNORECASE | re.MULTILINE) for name, cues in _CUES.items()}
_ENOUGH_CUES = 3
_ENOUGH_WORDS = 70
_NOT_PROSE = re.compile(r"^(?:#{1,6} |\{[*%!{]|///|:::).*", re.MULTILINE)
_ABOUT_THE_PAGE = re.compile(
    r"\b(?:recap|summary|sponsors?|acknowledg\w+|credits|contributors|about (?:the author|this)|next steps"
    r"|what's next|learn more|more info\w*)\b|总结|小结|回顾|赞助|致谢|贡献者|下一步|更多信息|了解更多",
    re.IGNORECASE,
)


def fit(passage: Passage, kind: str) -> float:
    """From 0 to 1: how likely the passage is to carry a question of this type or variant."""
    prose = _NOT_PROSE.sub("", passage.text)
    enough = _ENOUGH_WORDS * (2 if passage.language in ("zh", "ja") else 1)
    substance = min(len(words(mask(prose))) / enough, 1)
    if passage.headings and _ABOUT_THE_PAGE.search(passage.headings[-1]):
        substance /= 2
    if kind not in _PATTERNS:
        return substance
    cues = {
        cue.group().lower() for cue in _PATTERNS[kind].finditer("\n".join([*passage.headings[-1:], prose]))
    }
    return substance * (0.1 + 0.9 * min(len(cues) / _ENOUGH_CUES, 1))


def stretches(document: Document, passages: list[Passage]) -> list[Passage]:
    """The informative passages, with short neighbours joined, since a fragment gives half an answer."""
    limit = passage_limit(document)
    joined: list[Passage] = []
    follows = False
    for passage in passages:
        if not is_informative(passage):
            follows = False
            continue
        if (
            follows
            and len((last := joined[-1]).text) < limit / 2
            and passage.end - last.start <= limit * 1.25
        ):
            joined[-1] = replace(last, end=passage.end, text=document.text[last.start : passage.end])
        else:
            joined.append(passage)
        follows = True
    return joined
