"""Writes a number as Excel shows it under a format such as `"$"#,##0.00`."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

# Quoted text, an escaped character, a currency, a colour, padding, or one character.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|((?i:general)|.)')
# Conditions, exponents, fixed denominators and numerals of other scripts.
_UNSUPPORTED = re.compile(r"\[[<>=]|[0#][Ee][+-]|/[1-9]|\[(?:DBNum|NatNum)", re.IGNORECASE)
_DIGITS = ("0", "#", "?")

Token = tuple[str, str]
"""Literal text, or else a code."""


def shown(number: float, pattern: str) -> str | float:
    """A number with no format, or with one that is not supported, stays a number."""
    if not (sections := _sections(pattern)):
        return number
    at = 1 if number < 0 else 2 if number == 0 else 0
    tokens, sign = (sections[at], "") if at < len(sections) else (sections[0], "-" * (number < 0))
    codes = "".join(code for _, code in tokens)
    size = Decimal(f"{abs(number):.15g}") * 100 ** codes.count("%")
    places = [at for at, (_, code) in enumerate(tokens) if code in (*_DIGITS, ".", "general", "@")]
    if not places:
        return _text(tokens).strip() or number
    before, digits, after = tokens[: places[0]], tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    while after and after[0][1] == ",":
        size, after = size / 1000, after[1:]
    if "general" in codes or "@" in codes:
        middle = f"{size.normalize():f}"
    else:
        middle = _fraction(size, codes) if "/" in codes else _decimal(size, digits)
    return f"{sign}{_text(before)}{middle}{_text(after)}".strip()


def changes_numbers(pattern: str) -> bool:
    """False for General, for text and for dates."""
    codes = {code.lower() for section in _sections(pattern) for _, code in section}
    return bool(codes) and codes.isdisjoint("ymdhs")


@lru_cache(maxsize=1024)
def _sections(pattern: str) -> list[list[Token]]:
    """For numbers above zero, below zero and equal to it."""
    if pattern.lower() in ("", "general", "@") or _UNSUPPORTED.search(pattern):
        return []
    sections: list[list[Token]] = [[]]
    for quoted, escaped, currency, code in _TOKEN.findall(pattern):
        if code == ";":
            sections.append([])
        else:
            sections[-1].append((quoted + escaped + currency, code.lower() if len(code) > 1 else code))
    return [section for section in sections[:3] if ("", "@") not in section or section is sections[0]]


def _text(tokens: list[Token]) -> str:
    return "".join(text + code for text, code in tokens)


def _decimal(size: Decimal, tokens: list[Token]) -> str:
    point = tokens.index(("", ".")) if ("", ".") in tokens else len(tokens)
    left, right = ("".join(code for _, code in part) for part in (tokens[:point], tokens[point + 1 :]))
    with localcontext(rounding=ROUND_HALF_UP):
        whole, _, decimals = f"{size:.{sum(map(right.count, _DIGITS))}f}".partition(".")
    whole = whole.lstrip("0").zfill(left.count("0"))
    if "," in left:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    else:  # Text may stand among the digits, as in 000-0000.
        end = ""
        for text, code in reversed(tokens[1:point]):
            whole, end = (whole[:-1], whole[-1:] + end) if code in _DIGITS else (whole, text + code + end)
        whole += end
    decimals = decimals.rstrip("0").ljust(right.count("0"), "0")
    return f"{whole}.{decimals}" if decimals else whole


def _fraction(size: Decimal, codes: str) -> str:
    above, _, below = codes.partition("/")
    nearest = Fraction(size).limit_denominator(10 ** max(sum(map(below.count, _DIGITS)), 1) - 1)
    whole, rest = divmod(nearest, 1)
    return f"{whole} {rest}" if whole and rest and "#" in above else str(nearest)
