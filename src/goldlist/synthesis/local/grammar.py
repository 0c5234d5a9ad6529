"""The little English grammar that the local writer's rules share."""

import re

from goldlist.local.content import vocabulary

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
DEED = (
    r"(?!(?:be|have|do|see|know|learn|understand|think|imagine|notice|remember|try|achieve|help|say|not"
    r"|also|even|still|then|now|just|always|never|either|only|mix|play|work|solve|summari[sz]e|\w+[^pe]ly)\b)"
    r"[a-z-]{3,}"
)
"""After `you can` or `you want to` any word is a verb. These are the ones that name something to get done."""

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


def first_person(text: str) -> str:
    for pattern, mine in _FIRST_PERSON:
        text = pattern.sub(mine, text)
    return text
