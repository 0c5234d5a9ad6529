import pytest

from goldlist.errors import InputError
from goldlist.llm import Prompts
from goldlist.workspace.files import write_text

TEXT = "请只根据给出的段落回答用户的问题。\n如果段落里没有答案，就说不知道。"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_an_override_is_read_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "answer.md").write_text(TEXT + "\n", encoding=encoding, newline="\r\n")
    assert Prompts(tmp_path).text("answer.md") == TEXT


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("judge/groundng.md", "judge/grounding.md"),
        ("judge/grounding.md.txt", "judge/grounding.md"),
        ("judges/grounding.md", "judge/grounding.md"),
        ("grounding.md", "judge/grounding.md"),
        ("Answer.md", "answer.md"),
        ("synthesis/types/multihop.md", "synthesis/types/multi_hop.md"),
        ("rubrics/Strict.toml", "rubrics/strict.toml"),
        ("rubrics/strict.yaml", "rubrics/strict.toml"),
        ("rubrics/standard.toml", "judge/verdicts.toml"),
    ],
)
def test_a_misnamed_override_is_an_error(tmp_path, name, meant):
    write_text(tmp_path / name, TEXT)
    with pytest.raises(InputError, match=f"{name} replaces no prompt.*{meant}"):
        Prompts(tmp_path)


def test_rubrics_backups_and_an_applications_own_prompts_are_left_alone(tmp_path):
    for name in (
        "rubrics/tone.toml",
        "judge/grounding.md.bak",
        "judge/.DS_Store",
        "judge/README.md",
        "chat.txt",
    ):
        write_text(tmp_path / name, TEXT)
    assert Prompts(tmp_path).text("judge/grounding.md") == Prompts().text("judge/grounding.md")
