import pytest

from goldlist.errors import InputError
from goldlist.tables import BadRow, Columns, Row
from goldlist.tables.columns import as_texts, at, parse_mapping


def row(values):
    return Row(values, 0, "a.csv", 2)


@pytest.mark.parametrize(
    "cell",
    [
        ["a | b", "it's"],
        '["a | b", "it\'s"]',
        "['a | b', \"it's\"]",
        "['a | b'\n \"it's\"]",
        [{"page_content": "a | b"}, {"document.content": "it's"}],
    ],
)
def test_a_list_cell_in_any_spelling(cell):
    assert as_texts(cell) == ["a | b", "it's"]


def test_text_that_only_looks_like_a_list_stays_whole():
    assert as_texts("[1] See the guide [2]") == ["[1] See the guide [2]"]
    assert as_texts("a, b；c", ",；") == ["a", "b", "c"]


def test_paths_lead_through_lists_dotted_names_and_json_text():
    value = {"input.value": '{"messages": [{"content": "one"}, {"content": "two"}]}'}
    assert at(value, "input.value.messages[-1].content") == "two"
    assert at(value, "input.value.messages.content") == ["one", "two"]
    assert at(value, "input.value.messages[5]") is None


def test_a_mapping_beats_the_usual_names_and_frees_its_column():
    columns = Columns(mapping=parse_mapping(["reference=answer", "question=Request.text"]))
    cells = columns.cells(row({"question": "no", "request": {"text": "yes"}, "answer": "gold"}))
    assert cells == {"question": "yes", "reference": "gold"}
    with pytest.raises(InputError, match="no field is called qestion"):
        Columns(mapping={"qestion": "q"})


def test_two_columns_for_one_field_are_not_guessed_between():
    with pytest.raises(InputError, match=r"Question \(en\) and Question \(zh\) could each be"):
        Columns().text(row({"Question (en)": "a", "Question (zh)": "b"}), "question")


def test_a_missing_column_lists_names_but_not_a_first_row_of_data():
    values = dict.fromkeys(["user_text", "ana@example.com", "Ana Silva", "13812345678", "How do I pay?"], "")
    with pytest.raises(BadRow, match="line 2: no question column among user_text, …, …, …, …"):
        Columns().require(row(values), "question")
