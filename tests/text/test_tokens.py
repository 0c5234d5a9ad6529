import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldlist.text import wording
from goldlist.text.tokens import mask

SAME = [
    ("Use **FastAPI** with `pip`.", "use FastAPI with pip"),
    ("Fast**API**", "FastAPI"),
    ("_Always_ set max\\_size", "Always set max_size"),
    (
        'See <a href="https://a.example" target="_blank">the guide</a>.',
        "See [the guide](../b.md){.internal}.",
    ),
    ("## Limits { #limits }", "Limits\n======"),
    ("> It’s “free” — for now…", 'It\'s "free" - for now...'),
    ("* one\n* two", "+ one\n+ two"),
    ("| a | b |\n|---|:-:|\n| 1 | 2 |", "a b 1 2"),
    ("10–20 kg", "10-20kg"),
    ("−5 °C", "-5°C"),
    ("5 %", "5%"),
    ("a &lt; b&nbsp;now", "a < b now"),
    ("<https://a.example/b>", "https://a.example/b"),
    ("```python\nrun()\n```", "run()"),
    ("cafe\u0301 of\ufb01ce", "café office"),
    ("使用 FastAPI 时，上限为１．５ＧＢ。", "使用FastAPI时,上限为1.5GB"),
    ("十\n五天内退款", "十五天内退款"),
]
DIFFERENT = [
    ("1.5 GB", "15 GB"),
    ("1.5 GB", "1,5 GB"),
    (".5 mg", "5 mg"),
    ("1 5", "15"),
    ("10:30", "10.30"),
    ("-5 degrees", "5 degrees"),
    ("温度为-5度", "温度为5度"),
    ("C++", "C"),
    ("C#", "C"),
    ("x < 5", "x > 5"),
    ("x <= 5", "x < 5"),
    ("x != 5", "x = 5"),
    ("> 5 days", "5 days"),
    ("5 - 3", "5 * 3"),
    ("$5", "€5"),
    ("5%", "5"),
    ("10²", "102"),
    ("100 MB", "100 Mb"),
    ("--force", "force"),
    ("max_size", "max size"),
    ("not able", "notable"),
    ("List<String>", "List<Integer>"),
    ("~~free~~", "free"),
    ("SSO ✅", "SSO ❌"),
    ("the limit is\n30. Then", "the limit is\n50. Then"),
    ("काम", "कम"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_layout_is_not_wording(one, other):
    assert wording(one) == wording(other) != ""


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_numbers_signs_and_words_are(one, other):
    assert wording(one) != wording(other)


@settings(derandomize=True)
@given(st.lists(st.sampled_from([*"*`[]()<>&;#{}. \n1a中", "&amp;", "&fjlig;", "<b>", "](x)", "<http://a>"])))
def test_masking_keeps_offsets(parts):
    assert len(mask("".join(parts))) == len("".join(parts))
