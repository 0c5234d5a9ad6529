"""Finds people's names in Latin script: after an introduction, or with a tagger."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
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
      | \b(?:our|my)\ (?:c[efiot]o|founder|boss|accountant|colleague),?(?=\ (?-i:[A-Z][a-z]))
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
_HYPHENATED = re.compile(r"(?:-[a-z]{2,}\b)?")
_INITIAL = re.compile(r"\b[A-Z]\.\Z")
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


def is_telling(word: str) -> bool:
    """Whether a word of a name, met alone with its capital, still means that person."""
    return word.lower() not in _NOT_A_NAME | _PARTICLES | {"will", "may"}


def tagged_names(text: str, tagger: "Tagger", is_public: Callable[[str], bool]) -> Iterator[Finding]:
    """The model reads only sentences in which its word could decide something."""
    start = None
    for first, end in sentences(text):
        start = first if start is None else start
        if end == len(text.rstrip()) or not _INITIAL.search(text, max(end - 3, 0), end):
            sentence = _Sentence(text, start, end, tagger.vocabulary)
            if sentence.is_worth_tagging(is_public):
                yield from (Finding(start + a, start + b, "name") for a, b in sentence.names(tagger))
            start = None


class _Sentence:
    """A sentence as an editor would capitalise it, and its runs of words that may be names.

    The tagger learnt from newspapers, and takes nearly any capitalised word that it has never met for a
    person, products too. So one word alone needs a cue, or a place on the list of given names.
    """

    def __init__(self, text: str, start: int, end: int, vocabulary: frozenset[str]) -> None:
        self._text, self._vocabulary = text[start:end], vocabulary
        self._lead = text[max(start - _CUE_CHARACTERS, 0) : start]
        self._cased, self._runs = self._recased()

    def is_worth_tagging(self, is_public: Callable[[str], bool]) -> bool:
        return any(
            not is_public(self._text[start:end])
            and (self._in_company(start, end) or self._is_familiar(start, end) or self._is_cued(start, end))
            for start, end in self._runs
        )

    def names(self, tagger: "Tagger") -> Iterator[Span]:
        """They may overlap; the surest come first."""
        for start, end, chance in _people(self._cased, tagger):
            runs = [(first, last) for first, last in self._runs if start < last and first < end]
            name = self._cased[start:end]
            likely = chance >= _SURE or name in _given_names()
            known = likely and self._is_familiar(start, end)
            cued = (likely or self._text[start].isupper()) and self._is_cued(start, end)
            if runs and (" " in name or known or cued):
                yield self._completed(start, end, runs[0][0], runs[-1][1])
        for start, end in self._runs:  # The tagger takes some full names for firms.
            given, space, _ = self._text[start:end].partition(" ")
            if space and given in _given_names() and self._is_cued(start, end):
                yield start, end

    def _completed(self, start: int, end: int, first: int, last: int) -> Span:
        """With the rare words of its run, from `first` to `last`: the tagger often takes half of a name."""
        if self._are_rare_names(first, start):
            start = min(start, first)
        if self._are_rare_names(end, last):
            end = max(end, last)
        rest = _HYPHENATED.match(self._text, end) if self._text[start].islower() else None
        return start, rest.end() if rest else end

    def _are_rare_names(self, start: int, end: int) -> bool:
        return all(word.istitle() and not self._is_ordinary(word) for word in self._text[start:end].split())

    def _is_ordinary(self, word: str) -> bool:
        return word.lower() in self._vocabulary or word.lower() in _NOT_A_NAME

    def _is_familiar(self, start: int, end: int) -> bool:
        word = self._cased[start:end]
        return (word in self._vocabulary or word in _given_names()) and not self._is_ordinary(word)

    def _is_cued(self, start: int, end: int) -> bool:
        before = (self._lead + self._text[max(start - _CUE_CHARACTERS, 0) : start])[-_CUE_CHARACTERS:]
        return bool(_PERSON_AFTER.match(self._text, end) or _PERSON_BEFORE.search(before))

    def _in_company(self, start: int, end: int) -> bool:
        """Whether a run may be part of a name of several words."""
        before, after = self._cased[max(start - 40, 0) : start], self._cased[end : end + 40]
        beside = before.split()[-1:] + after.split()[:1]
        return " " in self._cased[start:end] or any(
            word in _PARTICLES or word[0] in "-'" or (word[0].isupper() and word.lower() not in _NOT_A_NAME)
            for word in beside
        )

    def _is_proper(self, match: re.Match[str], opening: bool) -> bool:
        word, vocabulary = match[0], self._vocabulary
        if not (word.islower() or word.isupper()):
            plain = word.lower() in _NOT_A_NAME or (opening and self._is_ordinary(word))
            return word[0].isupper() and not plain
        if len(word) < 3 or word in vocabulary or self._is_ordinary(word):
            return False
        listed = word.title() in vocabulary or (len(word) > 4 and word.title() in _given_names())
        return listed or (word.islower() and self._is_cued(*match.span()))

    def _recased(self) -> tuple[str, list[Span]]:
        """People leave out capitals in a chat. A proper word gets one, and so does a rare word beside it."""
        matches = list(_WORD.finditer(self._text))
        shouted = sum(match[0].isupper() for match in matches) > max(len(matches) / 2, 2)
        proper = [self._is_proper(match, at == 0) for at, match in enumerate(matches)]
        letters = list(_UNSPACED_RUN.sub(" ", self._text))
        runs: list[Span] = []
        for at, match in enumerate(matches):
            word = match[0]
            beside = [
                matches[other][0]
                for other in (at - 1, at + 1)
                if 0 <= other < len(matches) and proper[other] and _adjacent(match, matches[other])
            ]
            if proper[at] or (beside and not self._is_ordinary(word)):
                acronym = word.isupper() and not proper[at] and not any(map(str.isupper, beside))
                if (word.islower() or word.isupper()) and not acronym and len(word.title()) == len(word):
                    letters[match.start() : match.end()] = word.title()
                joined = runs and self._text[runs[-1][1] : match.start()] == " "
                runs.append((runs.pop()[0] if joined else match.start(), match.end()))
            elif shouted and len(word.lower()) == len(word):
                letters[match.start() : match.end()] = word.lower()
        return "".join(letters), runs


@cache
def _given_names() -> frozenset[str]:
    lines = files(__package__).joinpath("given_names.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))


def _adjacent(one: re.Match[str], other: re.Match[str]) -> bool:
    return one.string[min(one.end(), other.end()) : max(one.start(), other.start())] == " "


def _people(sentence: str, tagger: "Tagger") -> list[tuple[int, int, float]]:
    """A doubtful word counts where it stands beside a likely one."""
    names: list[tuple[int, int, float]] = []
    for start, end, chance in tagger.tag(sentence):
        word = sentence[start:end]
        gap = sentence[names[-1][1] : start] if names else None
        if chance < _POSSIBLE or not (word[0].isupper() or word in _PARTICLES or gap == "-") or word == "I":
            continue
        if gap in (" ", "-", "'") or (
            gap == ". " and _INITIAL.search(sentence, max(start - 3, 0), start - 1)
        ):
            names[-1] = names[-1][0], end, max(chance, names[-1][2])
        elif word not in _PARTICLES:
            names.append((start, end, chance))
    return [(start, end, chance) for start, end, chance in names if end - start > 2 and chance >= _LIKELY]
