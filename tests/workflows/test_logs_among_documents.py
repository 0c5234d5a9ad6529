"""A log that was read as a document would make its personal data public to the redactor."""

import pytest

from goldlist.corpus import load_corpus
from goldlist.tables import write_rows
from goldlist.workspace import Workspace
from goldlist.workspace.pool import read_pool

DOCS = {"plans.md": "# Plans\n\nThe Team plan costs $11 per device each month."}
ROWS = [{"question": "Why does mail to olivia@corp.com bounce?", "feedback": "down"}]


@pytest.mark.parametrize("pattern", ["../docs/chat-*.csv", "../docs/**/*.csv"])
def test_logs_that_a_pattern_names_are_no_documents(make_workspace, tmp_path, pattern):
    workspace = make_workspace(DOCS, logs={"files": [pattern]})
    write_rows(tmp_path / "docs" / "chat-1.csv", ROWS)
    assert list(load_corpus(workspace).documents) == ["plans.md"]


def test_a_folder_of_logs_may_be_the_folder_of_documents(make_workspace, tmp_path):
    workspace = make_workspace(DOCS, logs={"files": ["../docs"]})
    write_rows(tmp_path / "docs" / "chat.csv", ROWS)
    assert list(load_corpus(workspace).documents) == ["plans.md"]


@pytest.mark.parametrize("command", [["sample", "--size", 1], ["reflow"]])
def test_a_log_on_the_command_line_is_no_document(make_workspace, cli, tmp_path, llm_server, command):
    workspace = make_workspace(DOCS, models={"writer": "openai:gpt-4o-mini"})
    write_rows(tmp_path / "docs" / "chat.csv", ROWS)
    notes = cli(*command, tmp_path / "docs" / "chat.csv", "--json")["notes"]
    assert len(read_pool(workspace)) == 1 and llm_server.calls
    assert not any("olivia" in call.user for call in llm_server.calls)
    assert not any(b"olivia" in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    assert any("chat.csv" in note and "[corpus] exclude" in note for note in notes)
    assert list(load_corpus(Workspace(workspace.root)).documents) == ["plans.md"]
