"""Turns the headings of procedures and FAQ entries into questions. Their authors named the topic well."""

import re
from collections.abc import Iterator, Sequence

from goldlist.local.content import content, stem
from goldlist.local.statements import Statement, introduced, joined
from goldlist.synthesis.local.filters import is_self_contained, names_a_topic
from goldlist.synthesis.local.grammar import VERB, VERBS, Proposal, first_person

_BY_STEM = {stem(verb): verb for verb in VERBS}
_LONGEST_ANSWER = 900


def from_headings(found: Sequence[Statement]) -> Iterator[Proposal]:
    for place, statement in enumerate(found):
        alone = sum(other.block == statement.block for other in found) == 1
        if statement.kind == "heading" or (alone and statement.text.endswith("?")):
            yield from (new for new in _from_heading(found, place) if names_a_topic(new.question))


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
        yield Proposal("operational" if re.match("How (?:do|can) ", title) else "factual", title, answer)
    elif (goal := _goal(title)) and sum(map(_is_instruction, steps)) >= max(2, len(steps) / 2):
        yield Proposal("operational", f"How do I {first_person(goal)}?", answer)


def _goal(title: str) -> str | None:
    """`Resetting Your Password` becomes `reset your password`."""
    first, _, rest = re.sub(r"^(?:How to|To) ", "", title.rstrip(":"), flags=re.IGNORECASE).partition(" ")
    verb = _BY_STEM.get(stem(first.lower())) if first.endswith("ing") else first.lower()
    if verb not in VERBS or not rest:
        return None
    if all(word[0].isupper() or len(word) < 4 for word in rest.split()) and " " in rest:
        rest = re.sub(r"\b[A-Z][a-z]*\b", lambda word: word.group().lower(), rest)
    return f"{verb} {rest}"


def _is_instruction(statement: Statement) -> bool:
    return bool(re.match(rf"(?:[^,]+, |then )?{VERB} ", statement.text, re.IGNORECASE))
