"""Asks for a cell of a table, or for an option in a list of them."""

import re
from collections.abc import Iterator

from goldlist.local.content import content
from goldlist.local.statements import Statement
from goldlist.synthesis.local.filters import is_self_contained
from goldlist.synthesis.local.proposals import Page, Proposal, unnumbered
from goldlist.text import language

_CELLS_A_ROW = 2
_COLUMN = re.compile(r"[A-Za-z]{3,}(?: [A-Za-z]+){0,3}|[一-鿿]{2,8}")
_KEY = re.compile(r"`(?![a-z]+`)[^`]{2,}`|(?=..)(?=.*[^\W\d])[\w+./-]+(?: [\w+./-]+){0,3}")
"""What names a row: no bare number or lone sign, and no word of code as common as `title`."""
_MEANING = re.compile("description|meaning|definition|purpose|说明|描述|含义", re.IGNORECASE)
_NO_ATTRIBUTE = re.compile(
    r"notes?|comments?|remarks?|examples?|type|\w+ed|col\w?|备注|示例|类型", re.IGNORECASE
)
_OPTION = re.compile(r"(?P<name>`[\w.-]+`)(?::| -) (?P<meaning>\S+(?: \S+){4,})")
_CLASS = re.compile(r"\b[A-Z]+[a-z]+[A-Z]\w+|\b[A-Z]{2,}[a-z]{2,}|(?<=`)[A-Z]\w+")
_LISTS_OPTIONS = re.compile(r"\b(?:arguments|parameters|options|attributes|settings|flags)\b[^`]*:$")


def from_tables(page: Page) -> Iterator[Proposal]:
    rows = {place: _cells(row) for place, row in enumerate(page.statements) if row.kind == "row"}
    keys = [cells[0] for cells in rows.values() if cells]
    for place, cells in rows.items():
        row = page.statements[place]
        if len(cells) < 2 or keys.count(cells[0]) > 1:
            continue
        if asked := [n for n, (_, cell) in enumerate(cells[:-1]) if cell.endswith(("?", "？"))]:
            (_, question), (_, reply) = cells[asked[0] : asked[0] + 2]
            if reply and language(question) == page.language:
                yield Proposal("factual", question, (row,), reply=reply)
        elif _COLUMN.fullmatch(cells[0][0]) and _KEY.fullmatch(cells[0][1]):
            attributes = [cell for cell in cells[1:] if _is_attribute(*cell)]
            for column, cell in attributes[:_CELLS_A_ROW]:
                question = _about_cell(page, place, cells[0], column, cell)
                yield Proposal("factual", question, (row,), 0.5, cell, column)


def from_options(page: Page) -> Iterator[Proposal]:
    """What an option is for, in a list of one thing's options; or its default, under its own heading."""
    owner = ""
    for place, statement in enumerate(page.statements):
        heading, text = page.heading_over(place), statement.text
        if statement.kind != "item":
            names = [*_CLASS.findall(heading), *re.findall(r"`([A-Z]\w+)`", text)]
            owner = names[-1] if names and _LISTS_OPTIONS.search(text) else ""
        elif (
            owner
            and (option := _OPTION.fullmatch(text))
            and is_self_contained(option["meaning"].capitalize())
        ):
            yield Proposal("factual", f"What is {option['name']} in `{owner}`?", (statement,), 0.55)
        elif re.fullmatch(r"`[\w-]+`", heading) and re.fullmatch(
            r"Default: (?!null|false|\"\")\S+(?: \S+)?", text
        ):
            yield Proposal("factual", f"What is the default of {heading}?", (statement,), 0.4)


def _cells(row: Statement) -> list[tuple[str, str]]:
    """A row's column names and cells. A semicolon that no column name follows is part of its cell."""
    parts = [part.partition(": ") for part in re.split(r"; (?=[^:;]{1,40}: )", row.text.removesuffix("."))]
    return [(name, cell) for name, _, cell in parts] if all(found for _, found, _ in parts) else []


def _is_attribute(column: str, cell: str) -> bool:
    filled = content(cell).words and cell.lower() not in ("null", "n/a")
    return bool(filled and _COLUMN.fullmatch(column) and not _NO_ATTRIBUTE.fullmatch(column))


def _about_cell(page: Page, place: int, key: tuple[str, str], column: str, cell: str) -> str:
    """A table under a heading of its own may be one of several alike, so the question names that heading."""
    chinese = page.language == "zh"
    question = _in_chinese(key[1], column, cell) if chinese else _in_english(*key, column, cell)
    heading = page.heading_over(place)
    scope = page.command or (heading if heading not in map(unnumbered, page.headings[:1]) else "")
    if content(scope).distinct <= content(question).distinct:
        return question + ("？" if chinese else "?")
    return f"{question}（{scope}）？" if chinese else f"{question} ({scope})?"


def _in_english(kind: str, key: str, column: str, cell: str) -> str:
    thing = f"the {key} {_lower(kind)}" if not re.search("(?i)name|id$", kind) else key
    if _MEANING.fullmatch(column):
        return f"What is {thing}"
    if re.search("[^su]s$", column) and cell.replace(",", "").isdigit():
        return f"How many {_lower(column)} does {thing} have"
    return f"What {'are' if re.search('[^su]s$', column) else 'is'} the {_lower(column)} of {thing}"


def _in_chinese(key: str, column: str, cell: str) -> str:
    if _MEANING.fullmatch(column):
        return f"{key}是什么"
    return f"{key}的{column}是{'多少' if re.match(r'[¥￥$]?[0-9]', cell) else '什么'}"


def _lower(name: str) -> str:
    return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word.group().lower(), name)
