"""Turns English sentences of common shapes into questions, by rule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from goldlist.local.content import content
from goldlist.local.statements import Statement, introduced
from goldlist.synthesis.local.filters import is_askable, is_self_contained
from goldlist.synthesis.local.grammar import VERB, Proposal, first_person

_CAN = r"[Yy]ou (?:can|could|should|must|(?:will |would )?(?:need|have) to)(?: simply| just| easily| now)?"
_ASIDE = r"(?: \([^()]*\))?"
_GOAL = rf"(?P<goal>{VERB} [^,;:()]+?)(?: easily)?{_ASIDE}"
_MEANS = rf"(?P<means>(?:{_CAN} |just |simply )?{VERB} .+)"
_BY = r"(?:by (?=\w+ing )|using |via |with (?=(?:the |an? )?(?:\w+ )?`))"
_ACTION = "(?i:use|run|pass|set|click|select|press|tap|call)"
_HOW_TO = [
    re.compile(pattern)
    for pattern in (
        rf"(?:In order to|To) {_GOAL}, {_MEANS}",
        rf"(?:If|When) you (?:want|need|wish|would like) to {_GOAL}, (?:then )?{_MEANS}",
        rf"(?:{_CAN} )?{_ACTION} (?!to )(?P<means>[^,;:]+?)(?<!order)(?: in order)? to {_GOAL}[.:]",
        rf"You (?:can|could)(?: simply| just| easily)? (?!use |set `|access ){_GOAL},? {_BY}(?P<means>.+)",
        rf"(?P<means>[^,;:]+?) (?:lets you|allows you to|enables you to|can be used to) {_GOAL}[.:]",
    )
]

_WORD = r"(?:`[^`]+`|[\w'’/+-]+(?:\.\w+)*)"
_NAME = r"(?:`[^`]+`|[A-Z][\w/+-]*(?:\.\w+)*)"
_NO_SUBJECT = (
    r"(?!(?:If|When|As|Because|Since|While|Each|Every|Any|All|Some|One|In|For|With|What|Your?|By|\w+ing)\b)"
)
_TERM = rf'{_NO_SUBJECT}(?P<subject>(?:An? |The )?"?{_WORD}(?: {_WORD}){{0,3}}?"?){_ASIDE}'
_CODE_TERM = (
    r"(?P<subject>`[^`]+`|The `[^`]+` (?:command|option|flag|function|method|class|parameter|setting))"
)
# A wish, a bare participle or the past tense is no event that a user would ask about.
_NO_EVENT = (
    r"(?:\w+(?:ing|ed)|set|run|given|left|built|not|only|true|false) "
    r"|you (?:have|go|open|check|look|read|are) "
    r"|[^,]*\b(?:want|need|like|wish|prefer|was|were|had|\d{4})\b"
    r"|[^,]*, [^,]*\b(?:was|were|\w+ed (?:the|their|that))\b"
)
_OUTCOME = (
    rf"(?!{VERB} |[Yy]ou(?! will| won|['’]ll)|or |and |for |like |it is |\S+ and |\w+ing )"
    r"(?:[^\s,]+ ){1,5}?(?:will|won't|(?:is|are) (?:\w+ )?\w+(?:ed|nt|pt|wn)|(?!has|was)\w{2,}[^s\W]s)\b.+"
)
_ACT = rf"(?P<rest>{VERB} (?!.* or )[^,;:()]+?)(?:\.|,? (?:because|as|since) .+)"


@dataclass(frozen=True)
class _Shape:
    pattern: str
    template: str
    strength: float = 1.0
    verdict: str = ""
    opens_section: bool = False
    """Only a section's opening says what its subject is. Later sentences make remarks about it."""


_FACTS = [
    _Shape(
        rf"{_TERM} (?P<verb>is|was) (?:an?|the) (?:\S+ ){{3,}}.+",
        "What {verb} {subject}?",
        opens_section=True,
    ),
    _Shape(rf"{_TERM}(?: just| simply)? (?:means|refers to) .+", "What does {subject} mean?"),
    _Shape(rf"{_TERM} stands for .+", "What does {subject} stand for?"),
    _Shape(rf"{_TERM} (?P<verb>is|are) used (?:to|for) .+", "What {verb} {subject} used for?"),
    _Shape(
        rf"{_TERM} (?P<verb>is|are) (?P<rest>based on|built on|responsible for|made of) [^,]+",
        "What {verb} {subject} {rest}?",
        0.8,
    ),
    _Shape(
        rf"{_TERM} uses {_NAME}(?: {_NAME})* (?P<rest>(?:to|for) [^,;:()]+)\.",
        "What does {subject} use {rest}?",
    ),
    _Shape(
        rf"{_CODE_TERM} (?:will {VERB}|{VERB}e?s|takes|allows) .+",
        "What does {subject} do?",
        opens_section=True,
    ),
    _Shape(rf"Only (?:the |an? )?[^,]+? can (?P<rest>{VERB} [^,;:()]+)\.", "Who can {rest}?"),
    _Shape(
        rf"(?P<verb>If|When) (?!{_NO_EVENT})(?P<rest>[^,;:()]+), (?:then )?{_OUTCOME}",
        "What happens {verb} {rest}?",
        0.9,
    ),
    _Shape(rf"You (?:cannot|can['’]t|may not) {_ACT}", "Can I {rest}?", 0.7, "No."),
    _Shape(rf"You (?:do not|don['’]t) (?:need|have) to {_ACT}", "Do I need to {rest}?", 0.5, "No."),
    _Shape(
        rf"{_TERM} (?:does not|doesn['’]t) (?P<rest>[a-z]+ [^,;:()]+)\.", "Does {subject} {rest}?", 0.5, "No."
    ),
    _Shape(rf"You can (?:also )?{_ACT}", "Can I {rest}?", 0.3, "Yes."),
]

_POINTS_ELSEWHERE = re.compile(
    r"\b(?:read|learn|see|check)\b.*\b(?:more|docs|documentation|guide|tutorial|section|chapter)\b",
    re.IGNORECASE,
)
_VAGUE = re.compile(
    r"\b(?:virtually|almost|possible|many|various|especially|and/or|something|somehow|several|specific|pretty)\b"
)
_UNNAMED_COMMAND = re.compile(
    r"^What happens .*(?:`[-<#]|\b(?:flag|option|argument|provided|given|resulting)\b)"
)
_OFF_TITLE = 0.7
"""A question without a word of its document's title often leaves out what the page takes for granted."""


def from_sentences(found: Sequence[Statement], headings: Sequence[str]) -> Iterator[Proposal]:
    """`headings` starts with the document's title."""
    title = content(" ".join(headings[:1])).distinct
    section = 0
    for place, statement in enumerate(found):
        if statement.kind == "heading":
            section = place + 1
        text, answer = statement.text, tuple(introduced(found, place))
        complete = text.endswith(".") or len(answer) > 1 or re.search(r"`\S*:$", text)
        if (
            statement.kind != "sentence"
            or not complete
            or _POINTS_ELSEWHERE.search(text)
            or not is_self_contained(text)
        ):
            continue
        opens_section = statement.block <= found[section].block + 1
        proposal = _instruction(answer) or _fact(answer, headings, opens_section)
        if (
            proposal
            and is_askable(proposal.question, headings)
            and not _UNNAMED_COMMAND.search(proposal.question)
        ):
            on_title = title & content(proposal.question).distinct
            yield proposal if on_title else replace(proposal, strength=proposal.strength * _OFF_TITLE)


def _instruction(answer: tuple[Statement, ...]) -> Proposal | None:
    text = answer[0].text
    if _VAGUE.search(text) or not (match := next(filter(None, (p.fullmatch(text) for p in _HOW_TO)), None)):
        return None
    new = content(match["means"]).distinct - content(f"{match['goal']} use need").distinct
    if len(new) >= 2 or (new and re.search(_NAME, match["means"])) or len(answer) > 1:
        return Proposal("operational", f"How do I {first_person(match['goal'])}?", answer)
    return None


def _fact(answer: tuple[Statement, ...], headings: Sequence[str], opens_section: bool) -> Proposal | None:
    for shape in _FACTS:
        if not (match := re.fullmatch(shape.pattern, answer[0].text)) or (
            shape.opens_section and not opens_section
        ):
            continue
        subject, verb, rest = (match.groupdict().get(name, "") for name in ("subject", "verb", "rest"))
        rest = first_person(rest)
        fewest_words = 3 if shape.verdict or rest.startswith("I ") else 2
        if _is_topic(subject, headings) if subject else len(content(rest).distinct) >= fewest_words:
            subject = re.sub(r"^(?:An?|The|Error)\b", lambda word: word.group().lower(), subject)
            question = shape.template.format(subject=subject, verb=verb.lower(), rest=rest)
            return (
                None
                if _VAGUE.search(question)
                else Proposal("factual", question, answer, shape.strength, shape.verdict)
            )
    return None


def _is_topic(subject: str, headings: Sequence[str]) -> bool:
    """A name or a heading's term: something that a user would know to ask about."""
    said = content(" ".join(re.findall("`([^`]+)`", subject)) or subject).distinct
    if re.fullmatch("The [a-z]+|`[a-z]+_[a-z_]+`", subject):  # most likely a part of the page's example
        return False
    topics = [content(heading).distinct for heading in headings]
    titled = bool(said) and any(said <= words and len(words - said) < 2 for words in topics)
    return titled or bool(re.fullmatch(r"(?:[A-Z]\w* )*[A-Z][a-z]*[A-Z\d]\w*(?: [A-Z]\w*)*", subject))
