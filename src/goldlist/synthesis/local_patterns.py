"""Turns English sentences of common shapes, procedures and FAQ entries into questions, by rule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldlist.local.content import content, stem, vocabulary
from goldlist.local.statements import Statement, introduced, joined
from goldlist.synthesis.local_filters import is_self_contained

_VERBS = vocabulary(
    """accept access activate add adjust allow apply approve archive assign attach authenticate automate avoid
    back block book build buy calculate call cancel change check choose claim clean clear click close combine
    compile configure confirm connect contact control convert copy create customise customize debug declare
    define delete deploy disable disconnect display download edit enable encode encrypt enrol enroll enter
    exclude export extend fill filter find fix force format generate get give go grant handle hide hold
    implement import include increase inherit insert install integrate invite join keep launch leave limit link
    list load lock log make manage mark merge migrate modify monitor mount move open order override pair pass
    pause pay pick prepare press prevent print protect provide publish put raise read rebuild receive recover
    redirect reduce refresh register reinstall remove rename renew replace report request require reset restart
    restore restrict resume retrieve return revoke rotate run save schedule search secure select send serve set
    share show sign specify split start stop store stream submit subscribe switch sync take tap test track
    transfer turn type uninstall unlock update upgrade upload use validate verify view wrap write"""
)
_BY_STEM = {stem(verb): verb for verb in _VERBS}
_VERB = f"(?:{'|'.join(sorted(_VERBS))})"
_CAN = r"[Yy]ou (?:can|could|should|must|(?:will |would )?(?:need|have) to)(?: simply| just| easily| now)?"
_GOAL = rf"(?P<goal>{_VERB} [^,;:()]+?)"
_ASIDE = r"(?: \([^()]*\))?"
_MEANS = rf"(?P<means>(?:{_CAN} |just |simply )?{_VERB} .+)"
_HOW_TO = [
    re.compile(pattern)
    for pattern in (
        rf"(?:In order to|To) {_GOAL}{_ASIDE}, {_MEANS}",
        rf"(?:If|When) you (?:want|need|wish|would like) to {_GOAL}{_ASIDE}, (?:then )?{_MEANS}",
        rf"(?:{_CAN} use|Use) (?P<means>[^,;:]+?) to {_GOAL}{_ASIDE}[.:]",
        rf"{_CAN} (?!use |set `|access ){_GOAL}{_ASIDE},? (?:by (?=\w+ing )|using |via |with (?=(?:the |an? )?(?:\w+ )?`))(?P<means>.+)",
        rf"(?P<means>[^,;:]+?) (?:lets you|allows you to|enables you to|can be used to) {_GOAL}{_ASIDE}[.:]",
    )
]
_WORD = r"(?:`[^`]+`|[\w'’/+-]+(?:\.\w+)*)"
_NAME = r"(?:`[^`]+`|[A-Z][\w/+-]*(?:\.\w+)*)"
_ARTICLE = r"(?:An? |The )?"
_NO_SUBJECT = r"(?!(?:If|When|As|Because|Since|While|Each|Every|Any|All|Some|One|In|For|With|What|Your)\b)"
_TERM = rf'{_NO_SUBJECT}(?P<subject>{_ARTICLE}"?{_WORD}(?: {_WORD}){{0,3}}?"?){_ASIDE}'
# A wish, a bare participle or the past tense is no event that a user would ask about.
_NO_EVENT = (
    r"\w+(?:ing|ed) |not |you (?:have|go|open|check|look|read|are) "
    r"|[^,]*\b(?:want|need|like|wish|prefer|was|were|had|\d{4})\b|[^,]*, [^,]*\b(?:was|were|\w+ed (?:the|their|that))\b"
)
_DEFINITION = "What {verb} {subject}?"
_FACTS = [
    (re.compile(pattern), template)
    for pattern, template in (
        (rf"{_TERM} (?P<verb>is|was) (?:an?|the) (?P<answer>(?:\S+ ){{3,}}.+)", _DEFINITION),
        (rf"{_TERM}(?: just| simply)? (?:means|refers to) (?P<answer>.+)", "What does {subject} mean?"),
        (rf"{_TERM} stands for (?P<answer>.+)", "What does {subject} stand for?"),
        (rf"{_TERM} (?P<verb>is|are) used (?:to|for) (?P<answer>.+)", "What {verb} {subject} used for?"),
        (
            rf"{_TERM} (?P<verb>is|are) (?P<rest>based on|built on|responsible for|made of) (?P<answer>.+)",
            "What {verb} {subject} {rest}?",
        ),
        (
            rf"{_TERM} uses (?P<answer>{_NAME}(?: {_NAME})*) (?P<rest>(?:to|for) [^,;:()]+)\.",
            "What does {subject} use {rest}?",
        ),
        (
            rf"(?P<verb>If|When) (?!{_NO_EVENT})(?P<rest>[^,;:()]+), (?:then )?"
            rf"(?P<answer>(?!{_VERB} |[Yy]ou(?! will| won|['’]ll)|or |and |for |like |it is |\S+ and |\w+ing )"
            r"(?:[^\s,]+ ){1,5}?(?:will|won't|(?:is|are) (?:\w+ )?\w+(?:ed|nt|pt|wn)|(?!has|was)\w{2,}[^s\W]s)\b.+)",
            "What happens {verb} {rest}?",
        ),
    )
]
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:read|learn|see|check)\b.*\b(?:more|docs|documentation|guide|tutorial|section|chapter)\b",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"\b(?:virtually|almost|possible|many|various|especially|and/or|something|somehow)\b")
_FIRST_PERSON = [
    (re.compile(rf"\b(?:{theirs})\b", re.IGNORECASE), mine)
    for theirs, mine in (
        ("you are|you['’]re", "I am"),
        ("you were", "I was"),
        ("(?<=\\bto )you|(?<=\\bfor )you|(?<=\\bwith )you|(?<=s )you(?= an? | the |$)", "me"),
        ("you", "I"),
        ("yourself", "myself"),
        ("your", "my"),
    )
]
_LONGEST_ANSWER = 900


@dataclass(frozen=True)
class Proposal:
    type: str
    question: str
    answer: tuple[Statement, ...]
    from_heading: bool = False
    """The author chose the words, so they name the topic well."""


def proposals(found: Sequence[Statement], headings: Sequence[str]) -> Iterator[Proposal]:
    """Every question that the rules find in one passage, those from headings first."""
    for place, statement in enumerate(found):
        if statement.kind == "heading" or (statement.text.endswith("?") and _is_alone(found, place)):
            yield from _from_heading(found, place)
    for place, statement in enumerate(found):
        answer = tuple(introduced(found, place))
        complete = statement.text.endswith(".") or len(answer) > 1 or re.search(r"`\S*:$", statement.text)
        if statement.kind == "sentence" and complete and not _POINTS_ELSEWHERE.search(statement.text):
            yield from _instructions(answer)
            opens_section = all(earlier.block >= statement.block - 1 for earlier in _section(found, place))
            yield from _facts(answer, headings, opens_section)


def _section(found: Sequence[Statement], place: int) -> Sequence[Statement]:
    """The statements between the last heading and this one."""
    start = max((n + 1 for n in range(place) if found[n].kind == "heading"), default=0)
    return found[start:place]


def _is_alone(found: Sequence[Statement], place: int) -> bool:
    return sum(statement.block == found[place].block for statement in found) == 1


def _from_heading(found: Sequence[Statement], place: int) -> Iterator[Proposal]:
    title = re.sub(r"^(?:Q:|\d+(?:\.\d+)*\.?) ", "", found[place].text)
    following = found[place + 1 :]
    if not following or following[0].kind == "heading":
        return
    opening = [statement for statement in following if statement.block == following[0].block]
    steps = introduced(found, place)[1:] or introduced(found, place + len(opening))[1:]
    answer = tuple(steps if following[0].kind != "sentence" else [*opening, *steps])
    if (
        not answer
        or answer[-1].end - answer[0].start > _LONGEST_ANSWER
        or answer[-1].text.endswith((":", "?"))
    ):
        return
    if re.match(r"(?:What|Which|Who|When|Where|Why|How|Can|Do|Does|Is|Are) .*\?$", title):
        if not is_self_contained(answer[0].text) or len(content(joined(answer)).words) < 4:
            return
        yield Proposal(
            "operational" if re.match("How (?:do|can) ", title) else "factual", title, answer, True
        )
    elif (goal := _goal(title)) and sum(map(_is_instruction, steps)) >= max(2, len(steps) / 2):
        yield Proposal("operational", f"How do I {_first_person(goal)}?", answer, True)


def _goal(title: str) -> str | None:
    """`Resetting Your Password` becomes `reset your password`."""
    first, _, rest = re.sub(r"^(?:How to|To) ", "", title.rstrip(":"), flags=re.IGNORECASE).partition(" ")
    verb = _BY_STEM.get(stem(first.lower())) if first.endswith("ing") else first.lower()
    if verb not in _VERBS or not rest:
        return None
    if all(word[0].isupper() or len(word) < 4 for word in rest.split()) and " " in rest:
        rest = re.sub(r"\b[A-Z][a-z]*\b", lambda word: word.group().lower(), rest)
    return f"{verb} {rest}"


def _is_instruction(statement: Statement) -> bool:
    return bool(re.match(rf"(?:[^,]+, |then )?{_VERB} ", statement.text, re.IGNORECASE))


def _instructions(answer: tuple[Statement, ...]) -> Iterator[Proposal]:
    for pattern in _HOW_TO:
        if match := pattern.fullmatch(answer[0].text):
            new = content(match["means"]).distinct - content(f"{match['goal']} use need").distinct
            tells_how = len(new) >= 2 or (new and re.search(_NAME, match["means"])) or len(answer) > 1
            if tells_how and not _VAGUE.search(answer[0].text):
                yield Proposal(
                    "operational", f"How do I {_first_person(match['goal'].removesuffix(' easily'))}?", answer
                )
            return


def _facts(answer: tuple[Statement, ...], headings: Sequence[str], opens_section: bool) -> Iterator[Proposal]:
    for pattern, template in _FACTS:
        if not (match := pattern.fullmatch(answer[0].text)):
            continue
        parts = match.groupdict()
        if subject := parts.get("subject"):
            # Only a section's opening defines its subject. Later sentences make remarks about it.
            if not _is_topic(subject, headings) or (template == _DEFINITION and not opens_section):
                continue
            parts["subject"] = re.sub(r"^(?:An?|The|Error)\b", lambda word: word.group().lower(), subject)
        parts |= {"verb": parts.get("verb", "").lower(), "rest": _first_person(parts.get("rest", ""))}
        if subject or len(content(parts["rest"]).distinct) >= (3 if parts["rest"].startswith("I ") else 2):
            yield Proposal("factual", template.format(**parts), answer)
        return


def _is_topic(subject: str, headings: Sequence[str]) -> bool:
    """A name or a heading's term: something that a user would know to ask about."""
    said = content(subject).distinct
    topics = [content(heading).distinct for heading in headings]
    titled = bool(said) and any(said <= words and len(words - said) < 2 for words in topics)
    return titled or bool(re.fullmatch(r"(?:[A-Z]\w* )*[A-Z][a-z]*[A-Z\d]\w*(?: [A-Z]\w*)*", subject))


def _first_person(text: str) -> str:
    for pattern, mine in _FIRST_PERSON:
        text = pattern.sub(mine, text)
    return text
