from goldlist.local.statements import introduced, joined, statements

PAGE = """# Plans { #plans }

The **Team** plan is
hard-wrapped here. See [the list](plans.md) 🎉.

To upgrade:

1. Open `a*b*c`.
2. Select *Upgrade*.

| Plan | Price |
|---|---|
| Team | $11 |

```sh
# not a heading
```
"""


def test_markup_goes_and_structure_stays():
    assert [(found.kind, found.text) for found in statements(PAGE)] == [
        ("heading", "Plans"),
        ("sentence", "The Team plan is hard-wrapped here."),
        ("sentence", "See the list."),
        ("sentence", "To upgrade:"),
        ("item", "Open `a*b*c`."),
        ("item", "Select Upgrade."),
        ("row", "Plan: Team; Price: $11."),
        ("code", "# not a heading"),
    ]


def test_code_reads_as_it_would_be_typed():
    page = (
        'Set LC\\_ALL and ``a_b``, then run :ref:`pip`:\n\n```\n{\n  "a": [\n    1\n  ],\n  "b": 2\n}\n```\n'
    )
    assert joined(statements(page)) == (
        'Set LC_ALL and `a_b`, then run `pip`:\n{\n  "a": [\n    1\n  ],\n  "b": 2\n}'
    )


def test_offsets_point_into_the_source():
    wrapped = statements(PAGE)[1]
    assert PAGE[wrapped.start : wrapped.end] == "The **Team** plan is\nhard-wrapped here."


def test_a_lead_in_comes_with_its_numbered_steps():
    assert joined(introduced(statements(PAGE), 3)) == "To upgrade:\n1. Open `a*b*c`.\n2. Select Upgrade."


def test_chinese_sentences_are_split_and_joined_without_spaces():
    found = statements("先登录。再付款。")
    assert [statement.text for statement in found] == ["先登录。", "再付款。"]
    assert joined(found) == "先登录。再付款。"


def test_a_spreadsheets_rows_stay_apart_however_long():
    rows = [f"Plan: {name}; Notes: It is billed each month. Ask us; we answer within a day" for name in "AB"]
    assert [(row.kind, row.text) for row in statements("\n".join(rows))] == [("row", row) for row in rows]


def test_a_reference_link_shows_its_text():
    assert joined(statements("Use the [`--all`][] flag.")) == "Use the `--all` flag."
