"""What the local writer's rules are given, and what they return."""

import re
from dataclasses import dataclass

from goldlist.local.content import content, share
from goldlist.local.statements import Statement, joined

_NUMBERING = re.compile(
    r"^(?:(?:Q\d*[:.]|(?:[A-Z]\.)?\d+(?:\.\d+)*\.?)\s|(?:问|Q\d*)：|[\d一二三四五六七八九十]+、)"
)


def unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading).strip()


@dataclass(frozen=True)
class Page:
    """One passage, and what stands above it."""

    statements: tuple[Statement, ...]
    headings: tuple[str, ...]
    """The document's title, the headings above the passage, and those within it."""
    language: str

    @property
    def command(self) -> str:
        """The title of a reference page, such as `npm-prune`, whose sentences do not name it."""
        title = "".join(self.headings[:1])
        return title if re.fullmatch(r"[a-z][\w.-]+(?: [a-z][\w-]+)?", title) else ""

    def heading_over(self, place: int) -> str:
        within = [statement.text for statement in self.statements[:place] if statement.kind == "heading"]
        above = self.headings[: len(self.headings) - sum(s.kind == "heading" for s in self.statements)]
        return unnumbered("".join([*above, *within][-1:]))

    def opens_section(self, place: int) -> bool:
        """Only a section's opening says what its subject is. Later sentences make remarks about it."""
        start = max((n + 1 for n in range(place) if self.statements[n].kind == "heading"), default=0)
        return self.statements[place].block <= self.statements[start].block + 1


@dataclass(frozen=True)
class Proposal:
    type: str
    question: str
    evidence: tuple[Statement, ...]
    strength: float = 1.0
    """From 0 to 1: how often its kind of question is one that a user would ask."""
    reply: str = ""
    """The answer, where it is other than the whole evidence."""
    column: str = ""
    """Of the table's cell that it asks for."""

    @property
    def answer(self) -> str:
        return re.sub("：$", "。", re.sub(":$", ".", self.reply or joined(self.evidence)))

    def repeats(self, other: "Proposal") -> bool:
        """Pages repeat each other, with a word more or an abbreviation that duplicate detection respects."""
        ours, theirs = content(self.question).distinct, content(other.question).distinct
        if self.type != other.type:
            return False
        if ours == theirs or (len(ours & theirs) >= 2 and len(ours ^ theirs) == 1):
            return True
        if self.answer == other.answer and (ours <= theirs or theirs <= ours):
            return True
        if joined(self.evidence) == joined(other.evidence) and self.answer == other.answer:
            return len(ours & theirs) > len(ours ^ theirs)
        said, heard = content(self.answer).distinct, content(other.answer).distinct
        named = any(
            len(asked & told) >= max(2, len(asked) - 1) for asked, told in ((ours, heard), (theirs, said))
        )
        return named and max(share(said, heard), share(heard, said)) >= 0.85
