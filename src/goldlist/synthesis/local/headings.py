"""Turns the headings of procedures and FAQ entries into questions. Their authors named the topic well."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from goldlist.local.content import content, stem
from goldlist.local.statements import Statement, introduced, joined
from goldlist.synthesis.local.filters import is_self_contained, names_a_topic
from goldlist.synthesis.local.grammar import VERB, VERBS, first_person
from goldlist.synthesis.local.proposals import Page, Proposal, unnumbered

_BY_STEM = {stem(verb): verb for verb in VERBS}
_LONGEST_ANSWER = 900
_ENDS = re.compile(r"[.!。！][)）”\"']*$")
_SEVERAL = re.compile(r"[?？。…].*\w")
_SENDS_ELSEWHERE = re.compile(r"\bsee (?:Section|Chapter)\b")
_NO_OBJECT = re.compile(
    r"|\w+ing|process|procedure|steps|overview|options|details|order|system", re.IGNORECASE
)
"""After these, as in `Type casting` and `Build process`, a heading's first word is no verb."""
_IMPLIED = re.compile(r"(How long|How often|How|Where|When|Why) ((?:\w+ ){1,4})(is|are) (\w+(?:ed|pt|nt))")


class Section(NamedTuple):
    title: str
    answer: tuple[Statement, ...]
    """Its first paragraph, with the list or code that this leads into."""
    steps: Sequence[Statement]


def sections(page: Page) -> Iterator[Section]:
    """Each heading or lone question that a whole, short answer follows."""
    found = page.statements
    for place, statement in enumerate(found[:-1]):
        alone = sum(other.block == statement.block for other in found) == 1
        is_title = statement.kind == "heading" or (alone and statement.text.endswith(("?", "？")))
        if not is_title or found[place + 1].kind == "heading":
            continue
        opening = [other for other in found if other.block == found[place + 1].block]
        after = found[place + 1 + len(opening) :]
        steps = introduced(found, place)[1:] or introduced(found, place + len(opening))[1:]
        if opening[0].kind == "sentence" and after and not (steps or _ENDS.search(opening[-1].text)):
            if after[0].kind == "code":  # It leads into a command, with no colon.
                steps = list(takewhile(lambda other: other.kind == "code", after))
            elif after[0].start - opening[-1].end <= 1:  # The sentence goes on in the next line.
                continue
        answer = tuple([*opening, *steps] if opening[0].kind == "sentence" else steps)
        whole = answer and not answer[-1].text.endswith((":", "?", "：", "？"))
        # Of two questions, the first paragraph answers at most one.
        if (
            whole
            and answer[-1].end - answer[0].start <= _LONGEST_ANSWER
            and not _SEVERAL.search(statement.text)
        ):
            yield Section(unnumbered(statement.text), answer, steps)


def from_headings(page: Page) -> Iterator[Proposal]:
    for section in sections(page):
        if (proposal := _asked(section) or _procedure(section)) and names_a_topic(proposal.question):
            yield proposal


def _asked(section: Section) -> Proposal | None:
    question, answer = section.title, section.answer
    if implied := _IMPLIED.fullmatch(question):
        question = implied.expand(r"\1 \3 \2\4?")
    if not re.match(r"(?:What|Which|Who|When|Where|Why|How|Can|Do|Does|Is|Are|Will|Should) .*\?$", question):
        return None
    if not is_self_contained(answer[0].text) or len(content(joined(answer)).words) < 4:
        return None
    if _SENDS_ELSEWHERE.search(answer[0].text):
        return None
    return Proposal("operational" if re.match("How (?:do|can) ", question) else "factual", question, answer)


def _procedure(section: Section) -> Proposal | None:
    """A heading that names a task, above two or more instructions, or one with its command."""
    steps, first = section.steps, section.answer[0]
    listed = sum(map(_is_instruction, steps)) >= max(2, len(steps) / 2)
    typed = steps and steps[0].kind == "code" and _is_instruction(first) and is_self_contained(first.text)
    if (listed or typed) and (goal := _goal(section.title)):
        return Proposal(
            "operational", f"How do I {first_person(goal)}?", section.answer, 1 if listed else 0.8
        )
    return None


def _goal(title: str) -> str | None:
    """`Resetting Your Password` becomes `reset your password`."""
    first, _, rest = re.sub(r"(?i)^(?:how to|to) | \([a-z]+\)$|:$", "", title).partition(" ")
    verb = _BY_STEM.get(stem(first.lower())) if first.endswith("ing") else first.lower()
    if verb not in VERBS or _NO_OBJECT.fullmatch(rest):
        return None
    if all(word[0].isupper() or len(word) < 4 for word in rest.split()) and " " in rest:
        rest = re.sub(r"\b[A-Z][a-z]*\b", lambda word: word.group().lower(), rest)
    return f"{verb} " + re.sub(r"^(?:and|or) \w+", lambda words: words.group().lower(), rest)


def _is_instruction(statement: Statement) -> bool:
    return bool(re.match(rf"(?:[^,]+, |then )?{VERB} ", statement.text, re.IGNORECASE))
