"""Turns Chinese headings and sentences of common shapes into questions, by rule.

A Chinese question keeps the word order of its answer, so most rules only put an asking word in place.
"""

import re
from collections.abc import Iterator

from goldlist.local.content import content
from goldlist.local.statements import Statement, introduced, joined
from goldlist.synthesis.local.filters import is_paired
from goldlist.synthesis.local.headings import sections
from goldlist.synthesis.local.proposals import Page, Proposal
from goldlist.text import terms

_CODE = re.compile(r"`[^`]*`")
_ASIDE = re.compile(r" ?（[^（）]*）| ?\([^()`]*\)(?!`)")
_POINTS = re.compile(
    "[这那此]|(?<!应)该|上[述面例文一]|[下前后]面|下[文一]|以[上下][的：]|如[上下]|之前的|本[文章节例]|我们|示例|例子"
    "|教程|同样|稍后"
)
_CONTINUES = re.compile(
    "[它他她其但而并且也还又再则我]|然[后而]|因[此为]|所以|于是|另|同时|不过|否则|接[着下]|现在|最后|随后|后来|当时"
    "|假设|想象|例如|比如|当然|实际上|由于|虽然|尽管|除|只[是需]|首先|注意|到?目前|自从"
)
_UNCLEAR = re.compile(
    "[它他她其等]|一些|某|更多|任何|所有|类似|相同|同一|东西|事情|一切|另|额外|有关(?!.*的)|[也还就再都]|[而或并但]"
)
_ELSEWHERE = re.compile(
    "(?:查[看阅]|阅读|参[阅见考]|看看|详见).*(?:文档|指南|一节|章|概览|：)|请(?:见|查[看阅]|阅读|参[阅见考])"
)
_NO_GOAL = re.compile(
    "^(?:[^一-鿿]|[么求点是有做一两几多更]|在意)|了解|理解|学习|熟悉|记[得住]|知道|注意|对比|比较"
)
_TASK = re.compile(
    "(?:安装|卸载|配置|设置|重置|修改|更[改换新]|升级|创建|新建|添加|删除|移除|清[除理]|导[入出]|上传|下载|备份|恢复|迁移"
    "|[开重]启|启[用动]|[禁停]用|关闭|开[通具]|解绑|绑定|注[册销]|登录|退[出订]|申请|取消|提交|查[看询]|连接|部署|邀请"
    "|分享|购买|续费|办理|找回|激活|切换|限制|排除|自定义|使用|运行|生成|发[布送])"
    ".{2,}(?<!步骤|流程|方法|说明|指南|须知|事项|要求|规则|条件|问题|场景|限制)"
)
"""A heading that names something to do, as against `安装说明`."""

_YOU = "[你您]?"
_GOAL = r"(?P<goal>[^，。：；？]{3,40}?)"
_HOW_TO = [
    re.compile(pattern)
    for pattern in (
        rf"(?:[若想]?要|如需|如果{_YOU}(?:想要?|需要|希望|要)) ?{_GOAL}，"
        r"(?![例比]如|如[^下果]|[但或])(?P<means>.+)",
        rf"{_YOU}[还也]?可以(?:使用|通过|用)(?P<means>[^，。]+?)来{_GOAL}[，。：].*",
    )
]
_TOOL = re.compile("[A-Za-z]|点击|选择|打开|进入|联系|拨打|提交|登录|填写|申请")
_DEFINITION = re.compile(r"(?P<term>[^，。：；是]{2,24}?) ?，?(?:是一[个种款门项类]|是指|指的是).{8,}")
_CONSEQUENCE = re.compile(
    r"(?P<word>如果|当)(?![^，]*(?:想|需要|希望|查看|检查|打开|访问|有)|设置)(?P<event>[^，。：]{4,40}?)时?，"
    r"(?![你您]|[^，]*可以)[^，]{0,20}(?:会|将(?=[被无不自])).{4,}。"
)
_PLACE = re.compile(r"(?P<term>[^，。：；是]{2,24}?)，?位于[^，。]{3,}[，。].*")
_NUMBER = r"\d[\d,]*(?:\.\d+)? ?[万亿]?"
_FIGURES = [
    (re.compile(rf"(?<![\w.第/~～-]){pattern}(?![\d至到~～多余-])", re.ASCII), asking)
    for pattern, asking in (
        (r"(?<=[于在])\d{4}年(?:\d\d?月(?:\d\d?日)?)?(?![代初末底间前后的起时月日])", "什么时候"),
        (rf"{_NUMBER}(?:个工作日|个月|小时|分钟|天|秒)(?=内|后|。|，)", "多长时间"),
        (
            rf"{_NUMBER}((?:美|港|日|欧)?元|平方公里|平方米|公顷|公里|千米|厘米|毫米|米|吨|公斤|[KMGT]B)",
            r"多少\1",
        ),
        (rf"{_NUMBER}([个台次名人条座位份张件])", r"多少\1"),
        (r"(?<=[为是的到达])\d+(?:\.\d+)?[%％]", "百分之多少"),
    )
]
_DESCRIBES = re.compile("的|之一|^.{0,3}中")
"""After a figure that only describes something else."""


def from_chinese(page: Page) -> Iterator[Proposal]:
    yield from _from_headings(page)
    for place, statement in enumerate(page.statements):
        evidence, text = tuple(introduced(page.statements, place)), _ASIDE.sub("", statement.text)
        whole = text.endswith("。") or len(evidence) > 1 or re.search(r"`[^`]{0,6}：$", text)
        if statement.kind == "sentence" and whole and _stands_alone(text):
            proposal = _instruction(text, evidence) or _fact(text, evidence, page, place)
            if proposal and _is_clear(proposal.question):
                yield proposal


def _from_headings(page: Page) -> Iterator[Proposal]:
    for title, answer, steps in sections(page):
        asks = re.search("如何|怎[么样]|什么|为何|哪|多[少久]|[？?]$", title)
        if asks and _answers(title, joined(answer)):
            question = f"{title.rstrip('?？')}？"
        elif not asks and sum(step.marker[:1].isdigit() for step in steps) >= 2 and _TASK.fullmatch(title):
            question = f"如何{title}？"
        else:
            continue
        if _is_clear(question) and len(content(question).words) >= 2:
            type = "operational" if re.search("如何|怎[么样]", question) else "factual"
            yield Proposal(type, _first_person(question), answer)


def _answers(title: str, opening: str) -> bool:
    """A section on what something is may open with other remarks."""
    if re.search("什么是|是什么", title) and not re.search("是一|是指|指的|表示|意味|称为", opening):
        return False
    return _stands_alone(opening.partition("。")[0]) and len(content(opening).words) >= 8


def _instruction(text: str, evidence: tuple[Statement, ...]) -> Proposal | None:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _HOW_TO)), None)
    if (
        not match
        or _NO_GOAL.search(match["goal"].strip())
        or not (_TOOL.search(match["means"]) or len(evidence) > 1)
    ):
        return None
    goal = _first_person(match["goal"].strip())
    # A second way to do something is no answer to a question in general terms.
    if "使用它" in match["means"] or (re.match(".?[还也]", text) and len(content(goal).words) < 6):
        return None
    if re.match("请?首?先要?安装", match["means"]):
        return Proposal("operational", _spaced("要", goal, "需要先安装什么？"), evidence)
    return Proposal("operational", f"如何{goal}？", evidence)


def _fact(text: str, evidence: tuple[Statement, ...], page: Page, place: int) -> Proposal | None:
    if (
        (match := _DEFINITION.fullmatch(text))
        and page.opens_section(place)
        and _is_topic(match["term"], page)
    ):
        return Proposal("factual", _spaced("什么是", match["term"], "？"), evidence)
    if (match := _PLACE.fullmatch(text)) and _is_topic(match["term"], page):
        return Proposal("factual", _spaced(match["term"], "位于哪里？"), evidence, 0.8)
    if (match := _CONSEQUENCE.fullmatch(text)) and _names_topic(match["event"], page):
        ending = "时会怎样？" if match["word"] == "当" else "，会怎样？"
        return Proposal(
            "factual", _first_person(_spaced(match["word"], match["event"], ending)), evidence, 0.7
        )
    if (question := _figure(text)) and _names_topic(question, page):
        return Proposal("factual", _first_person(question), evidence, 0.8)
    return None


def _figure(text: str) -> str | None:
    """The first clause, asking for its one figure."""
    clause = re.split("[，。；：]", text)[0]
    for pattern, asking in _FIGURES:
        match = pattern.search(text, 0, len(clause) + 1)
        if match and match.start() >= 4 and not re.match("[如若当在于自从据截]", clause):
            rest = clause[match.end() :]
            if _DESCRIBES.search(rest) or (
                "是" in clause and not rest and match.group().endswith(tuple("年月日"))
            ):
                return None
            question = f"{clause[: match.start()].rstrip()}{match.expand(asking)}{rest}？"
            return None if re.search(r"\d|、", question) or len(question) > 40 else question
    return None


def _stands_alone(sentence: str) -> bool:
    plain = _CODE.sub("X", sentence)
    return not (_CONTINUES.match(plain) or _POINTS.search(plain) or _ELSEWHERE.search(plain))


def _is_clear(question: str) -> bool:
    plain = _CODE.sub("X", question)
    paired = is_paired(plain) and plain.count("“") == plain.count("”")
    return paired and not (_POINTS.search(plain) or _UNCLEAR.search(plain) or re.search("[`*：:]| - ", plain))


def _is_topic(term: str, page: Page) -> bool:
    said = content(term).distinct
    topics = [content(_ASIDE.sub("", heading)).distinct for heading in page.headings]
    return bool(said) and any(said <= words and len(words - said) < 2 for words in topics)


def _names_topic(text: str, page: Page) -> bool:
    """It holds a name in Latin letters, or most of a heading, and a few words more."""
    if len(content(text).words) < 4:
        return False
    said = set(terms(text))
    headings = [set(terms(_ASIDE.sub("", heading))) for heading in page.headings]
    return bool(re.search("`|[A-Z][a-z]", text)) or any(
        words and len(words & said) >= min(len(words), 3) for words in headings
    )


def _spaced(*parts: str) -> str:
    """Joins them, with the space that is usual between Chinese and Latin letters."""
    text = ""
    for part in map(str.strip, parts):
        edge = text[-1:] + part[0]
        text += f" {part}" if re.fullmatch("[一-鿿][!-~]|[!-~][一-鿿]", edge) else part
    return text


def _first_person(text: str) -> str:
    return re.sub("[你您]", "我", text)
