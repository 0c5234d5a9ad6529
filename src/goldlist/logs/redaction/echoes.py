"""Replaces a value wherever it stands again. It may have been found only once, after "my name is"."""

import re
from collections.abc import Callable, Mapping

from goldlist.logs.redaction.chinese_names import as_surname
from goldlist.logs.redaction.finding import LATIN
from goldlist.logs.redaction.stand_ins import STAND_IN

NAME_WORD = re.compile(f"[{LATIN}]{{2,}}")


def replacer(stand_ins: Mapping[str, str]) -> Callable[[str], str]:
    """Puts each spelling's stand-in in its place, and leaves alone the stand-ins that are there."""
    spellings = map(as_whole, sorted(stand_ins, key=len, reverse=True))
    pattern = re.compile("|".join([STAND_IN.pattern, *spellings]))
    return lambda text: pattern.sub(lambda match: stand_ins.get(match[0], match[0]), text)


def as_whole(value: str) -> str:
    """A pattern for the value that does not match inside a longer word or number."""
    if len(value) == 1 and not value.isascii():
        return as_surname(re.escape(value))
    return f"{_unless('<', value[0])}{re.escape(value)}{_unless('', value[-1])}"


def _unless(direction: str, edge: str) -> str:
    return "".join(f"(?{direction}![{kind}])" for kind in (LATIN, "0-9") if re.match(f"[{kind}]", edge))
