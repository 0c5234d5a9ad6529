import pytest

from goldlist.text import sentences, terms, words

WRAPPED = "A refund is paid within five working days of the\nday that the parcel arrives."


@pytest.mark.parametrize(
    "expected",
    [
        ["It costs 1.5 euros.", "Ask Dr. Lee, e.g. Monday!", "Why?"],
        ["可以退款。", "他说：“七天内。”", "为什么？"],
        [WRAPPED, "Done."],
    ],
)
def test_sentences(expected):
    """ragas#1309: Chinese sentence ends count."""
    text = " ".join(expected)
    assert [text[start:end] for start, end in sentences(text)] == expected


def test_a_step_keeps_its_number():
    text = "Steps\n1. Open it.\n2. Close it."
    assert [text[start:end] for start, end in sentences(text)] == text.split("\n")


def test_chinese_needs_no_spaces():
    assert words("用ＡＰＩ退款") == ["用", "api", "退", "款"]
    assert terms("申请退款 API") == ["申请", "请退", "退款", "api"]
