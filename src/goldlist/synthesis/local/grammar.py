"""The little English grammar that the local writer's rules share."""

import re
from dataclasses import dataclass

from goldlist.local.content import content, share, vocabulary
from goldlist.local.statements import Statement, joined

VERBS = vocabulary(
    """accept access activate add adjust allow apply approve archive assign attach authenticate automate
    avoid back block book build buy calculate call cancel change check choose claim clean clear click
    close combine compile configure confirm connect contact control convert copy create customise
    customize debug declare define delete deploy disable disconnect display download edit enable encode
    encrypt enrol enroll enter exclude export extend fill filter find fix force format generate get give
    go grant handle hide hold implement import include increase inherit insert install integrate invite
    join keep launch leave limit link list load lock log make manage mark merge migrate modify monitor
    mount move open order override pair pass pause pay pick prepare press prevent print protect provide
    publish put raise read rebuild receive recover redirect reduce refresh register reinstall remove
    rename renew replace report request require reset restart restore restrict resume retrieve return
    revoke rotate run save schedule search secure select send serve set share show sign specify split
    start stop store stream submit subscribe switch sync take tap test track transfer turn type
    uninstall unlock update upgrade upload use validate verify view wrap write"""
)
"""The verbs that instructions start with."""
VERB = f"(?:{'|'.join(sorted(VERBS))})"

_FIRST_PERSON = [
    (re.compile(rf"\b(?:{theirs})\b", re.IGNORECASE), mine)
    for theirs, mine in (
        ("you are|you['’]re", "I am"),
        ("you were", "I was"),
        ("(?<=\\bto )you|(?<=\\bfor )you|(?<=\\bwith )you|(?<=s )you(?= an? | the |$)", "me"),
        ("(?<=get )you|(?<=let )you|(?<=give )you|(?<=help )you", "me"),
        ("you", "I"),
        ("yourself", "myself"),
        ("your", "my"),
    )
]


@dataclass(frozen=True)
class Proposal:
    type: str
    question: str
    answer: tuple[Statement, ...]
    strength: float = 1.0
    """From 0 to 1: how often its kind of question is one that a user would ask."""
    verdict: str = ""
    """`Yes.` or `No.`, to stand before the answer."""

    def repeats(self, other: "Proposal") -> bool:
        """Pages repeat each other, with a word more or an abbreviation that duplicate detection respects."""
        ours, theirs = content(self.question).distinct, content(other.question).distinct
        shared = len(ours & theirs)
        if self.type != other.type:
            return False
        if ours == theirs or (shared >= 2 and len(ours ^ theirs) == 1):
            return True
        said, heard = content(joined(self.answer)).distinct, content(joined(other.answer)).distinct
        named = any(
            len(asked & told) >= max(2, len(asked) - 1) for asked, told in ((ours, heard), (theirs, said))
        )
        return named and max(share(said, heard), share(heard, said)) >= 0.85


def first_person(text: str) -> str:
    for pattern, mine in _FIRST_PERSON:
        text = pattern.sub(mine, text)
    return text
