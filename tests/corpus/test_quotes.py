import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldlist.corpus import anchor, locate
from goldlist.records.document import Passage
from goldlist.text import wording


@pytest.mark.parametrize(
    ("quote", "text", "expected"),
    [
        ("within 30 days", "Pay within\n  30 days.", "within\n  30 days"),
        ("FastAPI is fast.", "Yes. **FastAPI** is *fast*. Try it.", "**FastAPI** is *fast*."),
        ("read the guide first", "Do read [the guide](a/b.md) first, then", "read [the guide](a/b.md) first"),
        ('It\'s "free"', "It’s “free” today", "It’s “free”"),
        (
            "Open Settings. Click Save.",
            "1. Open Settings\n2. Click **Save**",
            "Open Settings\n2. Click **Save**",
        ),
        ("1. Open it 2. Save", "1. Open `it`\n2. Save", "1. Open `it`\n2. Save"),
        ("上限是5GB,不能更改", "注意：上限是 5 GB，不能\n更改。其他", "上限是 5 GB，不能\n更改。"),
        ("20 days", "It takes 10-20 days", "20 days"),
    ],
)
def test_finds_the_sources_own_text(quote, text, expected):
    assert text[slice(*locate(quote, text))] == expected


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("the limit is 15 GB", "the limit is 1.5 GB"),
        ("5 GB", "the limit is 1.5 GB"),
        ("5 GB", "the limit is 15 GB"),
        ("the limit is 1", "the limit is 1,000"),
        ("5 degrees", "down to -5 degrees"),
        ("written in C", "written in C++"),
        ("written in C++", "written in C."),
        ("available today", "unavailable today"),
        ("uses OAuth", "uses OAuth2"),
        ("is supported", "is not supported"),
        ("五天内退款", "十五天内退款"),
        ("Refunds ... days", "Refunds take five days"),
        ("", "text"),
        ("...", "and so on..."),
    ],
)
def test_never_another_number_sign_or_word(quote, text):
    assert locate(quote, text) is None


def test_a_range_is_respected_and_cannot_cut_a_number():
    text = "fee 5. fee 5. fee 50."
    assert locate("fee 5", text, 3) == (7, 12)
    assert locate("fee 5", text, 13, 19) is None


def test_anchor_counts_from_the_start_of_the_document():
    span = anchor("costs $5", Passage("a.md", 100, 117, "It costs **$5** now"), hop=2)
    assert (span.doc, span.start, span.end, span.quote, span.hop) == ("a.md", 103, 115, "costs **$5**", 2)


VOCABULARY = st.sampled_from(["plan", "Fee", "1.5", "15", "C++", "C", "-3", "退款", "天", "$9", "max_size"])


@settings(derandomize=True)
@given(
    st.lists(
        st.tuples(VOCABULARY, st.sampled_from(["{}", "**{}**", "`{}`", "[{}](x.md)", "{},"])), min_size=1
    ),
    st.data(),
)
def test_any_run_of_words_is_found_under_any_markup(marked, data):
    first = data.draw(st.integers(0, len(marked) - 1))
    last = data.draw(st.integers(first + 1, len(marked)))
    text = textwrap.fill(" ".join(form.format(word) for word, form in marked), 30, break_on_hyphens=False)
    quote = " ".join(word for word, _ in marked[first:last])
    assert wording(text[slice(*locate(quote, text))]) == wording(quote)
    assert locate(f"{quote} 7", text) is None
