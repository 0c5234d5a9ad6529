"""Finds people's names in Latin script: after an introduction, or with a tagger."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from goldlist.logs.redaction.finding import Finding
from goldlist.text import UNSPACED, sentences

if TYPE_CHECKING:
    from goldlist.logs.redaction.ner import Tagger

_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏ"
_WORD = re.compile(rf"(?<![\w@/\\-])(?<!\w\.)[{_LETTERS}]{{2,}}(?![\w@(]|\.\w)", re.ASCII)
_PART = rf"[{_LETTERS}]+(?:(?:-|'(?!s\b))[{_LETTERS}]+)?"
_PARTICLES = {"van", "von", "de", "der", "den", "del", "da", "di", "la", "le", "al", "el", "bin", "dos"}
_NOT_A_NAME = frozenset(
    """a about after already also always an and any are as at because been before being blank but by called
    can changed changing could currently did different displayed do does empty entered for from getting had
    has have he hello help here hi how i if in incorrect incorrectly invalid is it its just legally listed
    long missing misspelled misspelt my need no not now of on or our please printed required same she should
    showing shown shows since so spelled spelt still thank thanks that the there they this to too very want
    was we what when where which who why with would written wrong you your""".split()
)
_INTRODUCTION = re.compile(
    rf"""(?: \b(?:my|her|his)\ (?:full\ |first\ |last\ |sur)?name(?:\ is|'s|:)
      | (?-i:Name|[Ff]ull\ name): | \b(?:card|account)\ ?holder(?:\ name\ is|(?:\ name)?:)
      | \bunder\ the\ name(?:\ of)? | \b(?:mr|mrs|(?-i:Ms|Dr|Mx|Prof))\b\.? )
    (?=\ +(?P<words>{_PART}(?:\ {_PART}){{0,3}}))""",
    re.IGNORECASE | re.VERBOSE,
)
_PERSON_BEFORE = re.compile(
    r"""\b(?: i'm | i\ am | this\ is | it's | hi | hello | dear | thanks | regards | cheers | sincerely
    | named | called | ask(?:ed)? | tell | told | paid | pay | cc | agent | rep | colleague | coworker
    | manager | boss | friend | wife | husband | partner | son | daughter | mother | father | sister
    | brother | landlord | user | customer | employee
    | (?:sp[eo]a?ke?|talk|chat|sen[dt]|transfer|gave|give|assign|shar|belong)\w*(?:\ \S+){0,3}\ (?:to|with)
    )[,!:\s-]+\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_PERSON_AFTER = re.compile(r" (?:here|said|told|asked|called|promised|left|wrote|sent|from|and I)\b")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]")
_SURE = 0.9
_POSSIBLE = 0.5


def introduced_names(text: str) -> Iterator[Finding]:
    """Names that the text announces, as in "my name is …", in any letter case."""
    for match in _INTRODUCTION.finditer(text):
        words = match["words"].split(" ")
        taken: list[str] = []
        for word in words if words[0][0].isupper() else words[:2]:
            lower_after_upper = taken and taken[0][0].isupper() and word[0].islower()
            if word.lower() in _NOT_A_NAME or (lower_after_upper and word not in _PARTICLES):
                break
            taken.append(word)
        if taken:
            yield Finding(match.start("words"), match.start("words") + len(" ".join(taken)), "name")


def could_hold_name(text: str) -> bool:
    """A first look, which loads nothing."""
    return any(word.lower() not in _NOT_A_NAME for word in _WORD.findall(text))


def tagged_names(text: str, tagger: "Tagger", is_public: Callable[[str], bool]) -> Iterator[Finding]:
    """The model reads only sentences that hold a word which may be a name and is not public."""
    for start, end in sentences(text):
        sentence = text[start:end]
        cased, runs = _recase(sentence, tagger.vocabulary)
        if all(is_public(sentence[first:last]) for first, last in runs):
            continue
        for first, last, chance in _people(cased, tagger):
            if not any(first < stop and begin < last for begin, stop in runs):
                continue
            name = cased[first:last]
            before = text[max(start + first - 60, 0) : start + first]
            cued = _PERSON_BEFORE.search(before) or _PERSON_AFTER.match(sentence, last)
            # One word that the model has never met is as likely to be a product.
            familiar = name in tagger.vocabulary and name.lower() not in tagger.vocabulary
            if " " in name or cued or (familiar and chance >= _SURE):
                yield Finding(start + first, start + last, "name")


def _recase(sentence: str, vocabulary: frozenset[str]) -> tuple[str, list[tuple[int, int]]]:
    """The sentence as an editor would capitalise it, and its runs of words that may be names.

    The tagger learnt from newspapers and needs the capitals that people leave out in a chat. A word that
    its vocabulary holds only with a capital gets one, and so does an unknown word beside it.
    """
    matches = list(_WORD.finditer(sentence))
    ordinary = [match[0].lower() in vocabulary or match[0].lower() in _NOT_A_NAME for match in matches]
    shouted = sum(match[0].isupper() for match in matches) > max(len(matches) / 2, 2)
    proper = []
    for at, match in enumerate(matches):
        word = match[0]
        if word.islower() or word.isupper():
            proper.append(
                len(word) > 2 and not ordinary[at] and word.title() in vocabulary and word not in vocabulary
            )
        else:
            proper.append(
                word[0].isupper() and word.lower() not in _NOT_A_NAME and (at > 0 or not ordinary[at])
            )

    letters = list(_UNSPACED_RUN.sub(" ", sentence))
    runs: list[tuple[int, int]] = []
    for at, match in enumerate(matches):
        after = at > 0 and proper[at - 1] and sentence[matches[at - 1].end() : match.start()] == " "
        before = proper[at + 1 : at + 2] == [True] and sentence[match.end() : matches[at + 1].start()] == " "
        uncased = match[0].islower() or match[0].isupper()
        if proper[at] or ((after or before) and not ordinary[at]):
            if uncased and len(titled := match[0].title()) == len(match[0]):
                letters[match.start() : match.end()] = titled
            joined = runs and sentence[runs[-1][1] : match.start()] == " "
            runs.append((runs.pop()[0] if joined else match.start(), match.end()))
        elif shouted and len(lowered := match[0].lower()) == len(match[0]):
            letters[match.start() : match.end()] = lowered
    return "".join(letters), runs


def _people(sentence: str, tagger: "Tagger") -> list[tuple[int, int, float]]:
    names: list[tuple[int, int, float]] = []
    for start, end, chance in tagger.tag(sentence):
        word = sentence[start:end]
        if chance < _POSSIBLE or not (word[0].isupper() or word in _PARTICLES) or word == "I":
            continue
        gap = sentence[names[-1][1] : start] if names else None
        if gap in (" ", "-", "'") or (gap == ". " and not sentence[names[-1][1] - 2].isalpha()):
            names[-1] = names[-1][0], end, max(chance, names[-1][2])
        elif word not in _PARTICLES:
            names.append((start, end, chance))
    return [(start, end, chance) for start, end, chance in names if end - start > 2]
