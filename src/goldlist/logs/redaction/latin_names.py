"""Finds people's names in Latin script: after an introduction, or with a tagger."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from goldlist.logs.redaction.finding import LATIN, Finding
from goldlist.text import UNSPACED, sentences

if TYPE_CHECKING:
    from goldlist.logs.redaction.ner import Tagger

_WORD = re.compile(rf"(?<![\w@/\\-])(?<!\w\.)[{LATIN}]{{2,}}(?![\w@(]|\.\w)", re.ASCII)
_PART = rf"[{LATIN}]+(?:(?:-|'(?!s\b))[{LATIN}]+)?"
_PARTICLES = {"van", "von", "de", "der", "den", "del", "da", "di", "la", "le", "al", "el", "bin", "dos"}
_NOT_A_NAME = frozenset(
    """a about after already also always an and any are as at because been before being blank but by called
    can changed changing could currently did different displayed do does empty entered for from getting had
    has have he hello help here hi how i if in incorrect incorrectly invalid is it its just legally listed
    long missing misspelled misspelt my need no not now of on or our please printed required same she should
    showing shown shows since so spelled spelt still thank thanks that the there they this to too very want
    was we what when where which who why with would written wrong you your
    cant couldnt didnt doesnt dont im isnt ive pls plz thats wasnt whats wont""".split()
)
_INTRODUCTION = re.compile(
    rf"""(?: \b(?:my|her|his)\ (?:full\ |first\ |last\ |sur)?name(?:\ is|'s|:)
      | (?-i:Name|(?:[Ff]ull|[Ff]irst|[Ll]ast)\ [Nn]ame):
      | \b(?:card|account)\ ?holder(?:\ name\ is|(?:\ name)?:)
      | \bunder\ the\ name(?:\ of)? | \b(?:mr|mrs|(?-i:Ms|Dr|Mx|Prof))\b\.? )
    (?=\ +(?P<words>{_PART}(?:\ {_PART}){{0,3}}))""",
    re.IGNORECASE | re.VERBOSE,
)
_PERSON_BEFORE = re.compile(
    r"""\b(?: i'?m | i\ am | this\ is | it'?s | hi | hello | dear | thanks | regards | cheers | sincerely
    | named | called | ask(?:ed)? | tell | told | paid | pay | cc | agent | rep | colleague | coworker
    | manager | boss | friend | wife | husband | partner | son | daughter | mother | father | sister
    | brother | landlord | user | customer | employee | client | patient | owner | signed | attn
    | (?:sur)?name(?:\ of|\ from(?:\ \S+\ to)?|\ to)?
    | (?:placed|opened|made|signed|sent|approved|helped|note)\ by
    | (?:sp[eo]a?ke?|talk|chat|sen[dt]|transfer|gave|give|assign|shar|belong)\w*(?:\ \S+){0,3}\ (?:to|with)
    )[,!:\s-]+\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_PERSON_AFTER = re.compile(r" (?:here|said|told|asked|called|promised|left|wrote|sent|from|and I)\b")
_HYPHENATED = re.compile(r"(?:-[a-z]{3,}\b)?")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]")
_SURE, _LIKELY, _POSSIBLE = 0.9, 0.5, 0.3
_CUE_CHARACTERS = 60

Span = tuple[int, int]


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
            start = match.start("words")
            yield Finding(start, start + len(" ".join(taken)), "name", "name" in match[0].lower())


def could_hold_name(text: str) -> bool:
    """A first look, which loads nothing."""
    return any(word.lower() not in _NOT_A_NAME for word in _WORD.findall(text))


def tagged_names(text: str, tagger: "Tagger", is_public: Callable[[str], bool]) -> Iterator[Finding]:
    """The model reads only sentences that hold a word which would be taken for a name if the model agreed."""
    for start, end in sentences(text):
        lead = text[max(start - _CUE_CHARACTERS, 0) : start]
        for first, last in _names_in(text[start:end], lead, tagger, is_public):
            yield Finding(start + first, start + last, "name")


def _names_in(sentence: str, lead: str, tagger: "Tagger", is_public: Callable[[str], bool]) -> Iterator[Span]:
    def cued(start: int, end: int) -> bool:
        before = (lead + sentence[:start])[-_CUE_CHARACTERS:]
        return bool(_PERSON_AFTER.match(sentence, end) or _PERSON_BEFORE.search(before))

    def familiar(word: str) -> bool:
        """One word that the model has never met is as likely to be a product."""
        return word in tagger.vocabulary and word.lower() not in tagger.vocabulary

    cased, runs = _recase(sentence, tagger.vocabulary, cued)
    if not any(
        not is_public(sentence[start:end])
        and (_in_company(cased, start, end) or familiar(cased[start:end]) or cued(start, end))
        for start, end in runs
    ):
        return
    for start, end, chance in _people(cased, tagger):
        name = cased[start:end]
        if not any(start < last and first < end for first, last in runs):
            continue
        if " " in name or cued(start, end) or (familiar(name) and chance >= _SURE):
            rest = _HYPHENATED.match(sentence, end) if sentence[start].islower() else None
            yield start, rest.end() if rest else end


def _in_company(cased: str, start: int, end: int) -> bool:
    """Whether a run may be part of a name of several words."""
    before, after = cased[:start].rsplit(None, 1)[-1:], cased[end:].split(None, 1)[:1]
    return " " in cased[start:end] or any(
        word in _PARTICLES or word[0] in "-'" or (word[0].isupper() and word.lower() not in _NOT_A_NAME)
        for word in before + after
    )


def _recase(
    sentence: str, vocabulary: frozenset[str], cued: Callable[[int, int], bool]
) -> tuple[str, list[Span]]:
    """The sentence as an editor would capitalise it, and its runs of words that may be names.

    The tagger learnt from newspapers and needs the capitals that people leave out in a chat. A word that
    its vocabulary holds only with a capital gets one. So does an unknown word beside such a word, or after
    a cue such as "my friend".
    """
    matches = list(_WORD.finditer(sentence))
    ordinary = [match[0].lower() in vocabulary or match[0].lower() in _NOT_A_NAME for match in matches]
    shouted = sum(match[0].isupper() for match in matches) > max(len(matches) / 2, 2)
    proper = []
    for at, match in enumerate(matches):
        word = match[0]
        if word.islower() or word.isupper():
            unusual = len(word) > 2 and not ordinary[at] and word not in vocabulary
            proper.append(
                unusual and (word.title() in vocabulary or (word.islower() and cued(*match.span())))
            )
        else:
            proper.append(
                word[0].isupper() and word.lower() not in _NOT_A_NAME and (at > 0 or not ordinary[at])
            )

    letters = list(_UNSPACED_RUN.sub(" ", sentence))
    runs: list[Span] = []
    for at, match in enumerate(matches):
        word = match[0]
        beside = [
            matches[other][0]
            for other in (at - 1, at + 1)
            if 0 <= other < len(matches) and proper[other] and _adjacent(match, matches[other])
        ]
        if proper[at] or (beside and not ordinary[at]):
            acronym = word.isupper() and not proper[at] and not any(map(str.isupper, beside))
            if (word.islower() or word.isupper()) and not acronym and len(word.title()) == len(word):
                letters[match.start() : match.end()] = word.title()
            joined = runs and sentence[runs[-1][1] : match.start()] == " "
            runs.append((runs.pop()[0] if joined else match.start(), match.end()))
        elif shouted and len(word.lower()) == len(word):
            letters[match.start() : match.end()] = word.lower()
    return "".join(letters), runs


def _adjacent(one: re.Match[str], other: re.Match[str]) -> bool:
    return one.string[min(one.end(), other.end()) : max(one.start(), other.start())] == " "


def _people(sentence: str, tagger: "Tagger") -> list[tuple[int, int, float]]:
    """A doubtful word counts where it stands beside a likely one."""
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
    return [(start, end, chance) for start, end, chance in names if end - start > 2 and chance >= _LIKELY]
