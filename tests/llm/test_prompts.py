import pytest

from goldlist.llm import Prompts

TEXT = "请只根据给出的段落回答用户的问题。\n如果段落里没有答案，就说不知道。"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_an_override_is_read_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "answer.md").write_text(TEXT + "\n", encoding=encoding, newline="\r\n")
    assert Prompts(tmp_path).text("answer.md") == TEXT
