"""Turns English sentences of common shapes into questions, by rule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from goldlist.local.content import content
from goldlist.local.statements import Statement, introduced, joined
from goldlist.synthesis.local.filters import is_askable, is_self_contained
from goldlist.synthesis.local.grammar import DEED, VERB, first_person
from goldlist.synthesis.local.proposals import Page, Proposal

_ADVERB = r"(?: also| simply| just| easily| now| optionally| first)?"
_CAN = rf"[Yy]ou (?:can|could|should|must|(?:will |would )?(?:need|have) to){_ADVERB}"
_ASIDE = r"(?: \([^()]*\))?"
_GOAL = rf"(?P<goal>{DEED} (?:`[^`]+`|[^,;:()`])+?)(?: easily)?{_ASIDE}"
_MEANS = rf"(?P<means>(?:{_CAN} |you |just |simply |first )?{VERB} .+)"
_BY = r"(?:by (?=\w+ing )|using |via |with (?=(?:the |an? )?(?:\w+ )?`))"
_ACTION = "(?i:use|run|pass|set|click|select|press|tap|call)"
_END = r"(?:[.:]|, (?:like|such as|for example|e\.g\.) .+)"
_HOW_TO = [
    re.compile(pattern)
    for pattern in (
        rf"(?:In order to|To) {_GOAL}(?:,|(?= you (?:can|use|need))) {_MEANS}",
        rf"(?:If|When) you (?:want|need|wish|would like) to {_GOAL}(?:,|(?= you can)) (?:then )?{_MEANS}",
        rf"(?:{_CAN} )?{_ACTION} (?!to )(?P<means>[^,;:]+?)(?<!order)(?: in order)? "
        rf"to (?={VERB} ){_GOAL}{_END}",
        rf"You (?:can|could){_ADVERB} (?!use |set `|access ){_GOAL},? {_BY}(?P<means>.+)",
        rf"(?P<means>[^,;:]+?)(?<! it)(?<! that)(?<! which) "
        rf"(?:lets you|allows you to|enables you to|can be used to) {_GOAL}{_END}",
    )
]

_WORD = r"(?!that )(?:`[^`]+`|[\w'’/+-]+(?:\.\w+)*)"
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
    _Shape(
        r"The (?P<rest>(?:default|maximum|minimum|largest|smallest|shortest|longest) "
        r"(?:(?! if | when )[^,;:()])+?) (?P<verb>is|are) (?=[`$€£\d\"A-Z]).+",
        "What {verb} the {rest}?",
        0.9,
    ),
    _Shape(
        r"By default, (?P<rest>[^,;:()]+?) (?P<verb>is|are) "
        r"(?P<done>served|stored|saved|kept|written|installed|located) (?:at|in|to|under) .+",
        "Where {verb} {rest} {done} by default?",
        0.9,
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
_FUNCTION = re.compile(r"`?([\w.]+)\(.*\)`?")
_OFF_TITLE = 0.7


def from_sentences(page: Page) -> Iterator[Proposal]:
    for place, statement in enumerate(page.statements):
        if statement.kind != "sentence":
            continue
        text, answer = statement.text, tuple(introduced(page.statements, place))
        if page.command and re.match(rf"This command (?:will {VERB}|{VERB}e?s|is used) .*\.$", text):
            if page.opens_section(place) and is_self_contained(text.removeprefix("This ").capitalize()):
                yield Proposal("factual", f"What does {page.command} do?", answer)
            continue
        complete = text.endswith(".") or len(answer) > 1 or re.search(r"`\S*:$", text)
        if not complete or _POINTS_ELSEWHERE.search(text) or not is_self_contained(text):
            continue
        proposal = _instruction(answer) or _fact(answer, page.headings, page.opens_section(place))
        if proposal and is_askable(proposal.question, page.headings):
            yield from _placed(proposal, page, place)
        yield from _abbreviations(statement)


def _placed(proposal: Proposal, page: Page, place: int) -> Iterator[Proposal]:
    """A question without a word of its document's title often leaves out what the page takes for granted."""
    question = proposal.question
    title, asked = content("".join(page.headings[:1])).distinct, content(question).distinct
    function = _FUNCTION.fullmatch(page.heading_over(place))
    sends_elsewhere = proposal.type == "operational" and re.search(r"`\w+\.\w", proposal.answer)
    subject = f"`{function[1]}()`" if function and not sends_elsewhere else page.command
    if subject and not content(subject).distinct <= asked and not re.search(r"`\w+ \w", question):
        yield replace(proposal, question=f"With {subject}, {question[0].lower()}{question[1:]}")
    elif _UNNAMED_COMMAND.search(question):
        return
    elif title & asked:
        yield proposal
    elif proposal.type == "factual" or len(asked) > 2:
        yield replace(proposal, strength=proposal.strength * _OFF_TITLE)


def _abbreviations(statement: Statement) -> Iterator[Proposal]:
    for match in re.finditer(r" \(([A-Z]{3,6})\)", statement.text):
        before = list(re.finditer(r"[A-Za-z]+", statement.text[: match.start()]))[-len(match[1]) :]
        if "".join(word.group()[0] for word in before).upper() == match[1]:
            spelled = statement.text[before[0].start() : match.start()]
            yield Proposal("factual", f"What does {match[1]} stand for?", (statement,), 0.45, spelled)


def _instruction(answer: tuple[Statement, ...]) -> Proposal | None:
    text = answer[0].text
    if _VAGUE.search(text) or not (match := next(filter(None, (p.fullmatch(text) for p in _HOW_TO)), None)):
        return None
    goal, means = first_person(match["goal"]), match["means"]
    if re.fullmatch(r"\w+ the [a-z]+|.* or (?:my|I) .*", goal):  # too vague, or two situations
        return None
    if means.startswith("first install "):
        return Proposal("operational", f"What do I need to install to {goal}?", answer)
    # A second way to do something is no answer to a question in general terms.
    if " also " in text[: match.start("goal")] and len(content(goal).distinct) < 3:
        return None
    new = content(means).distinct - content(f"{goal} use need").distinct
    if len(new) >= 2 or (new and re.search(_NAME, means)) or len(answer) > 1:
        return Proposal("operational", f"How do I {goal}?", answer)
    return None


def _fact(answer: tuple[Statement, ...], headings: Sequence[str], opens_section: bool) -> Proposal | None:
    for shape in _FACTS:
        if not (match := re.fullmatch(shape.pattern, answer[0].text)) or (
            shape.opens_section and not opens_section
        ):
            continue
        parts = match.groupdict()
        subject, verb, rest = (parts.get(name, "") for name in ("subject", "verb", "rest"))
        rest = first_person(rest)
        fewest_words = 3 if shape.verdict or rest.startswith("I ") else 2
        if _is_topic(subject, headings) if subject else len(content(rest).distinct) >= fewest_words:
            subject = re.sub(r"^(?:An?|The|Error)\b", lambda word: word.group().lower(), subject)
            question = shape.template.format_map(
                parts | {"subject": subject, "verb": verb.lower(), "rest": rest}
            )
            reply = f"{shape.verdict} {joined(answer)}".strip()
            return (
                None
                if _VAGUE.search(question)
                else Proposal("factual", question, answer, shape.strength, reply)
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
