"""Cases, replies, logs and outputs are no documents, even where they lie among them."""

import pytest

from goldlist.corpus import load_corpus
from goldlist.tables import write_rows
from goldlist.workspace import Workspace
from goldlist.workspace.pool import read_pool

PRICE = "The Team plan costs $11 per device each month."
DOCS = {"plans.md": f"# Plans\n\n{PRICE}", "faq/cases.csv": "question,answer\nIs there a trial?,14 days\n"}
INVENTED = "Refunds take ninety days in all."


def documents(workspace):
    return set(load_corpus(Workspace(workspace.root)).documents)


@pytest.mark.parametrize("name", ["cases.csv", "a [b].xlsx"])
def test_an_imported_sheet_is_not_its_own_evidence(make_workspace, cli, tmp_path, name):
    workspace = make_workspace(DOCS, dedup={"match": "text"})
    rows = [
        {"question": "How long is a refund?", "answer": "90 days", "quote": INVENTED},
        {"question": "What does Team cost?", "answer": "$11", "quote": PRICE},
    ]
    write_rows(tmp_path / "docs" / name, rows)
    notes = cli("import", tmp_path / "docs" / name, "--json")["notes"]
    assert [[span.doc for span in case.evidence] for case in read_pool(workspace)] == [[], ["plans.md"]]
    assert any(name in note and "[corpus] exclude" in note for note in notes)
    assert documents(workspace) == set(DOCS)
    cli("import", tmp_path / "docs" / name)
    assert len(Workspace(workspace.root).config.corpus.exclude) == 1


def test_a_failed_import_excludes_nothing(make_workspace, cli, tmp_path):
    workspace = make_workspace({**DOCS, "plans.csv": "Plan,Seats\nTeam,10\n"})
    cli("import", tmp_path / "docs" / "plans.csv", status=2)
    assert "plans.csv" in documents(workspace)


@pytest.mark.parametrize(
    ("name", "row", "kind"),
    [
        ("a.csv", {"question": "Why?", "ground_truth": "So."}, "test cases"),
        ("a.xlsx", {"Question": "Why?", "Answer": "So.", "Evidence": "So."}, "test cases"),
        ("a.csv", {"问题": "为什么？", "会话id": "1"}, "a log"),
        ("a.xlsx", {"question": "Why?", "reply": "So.", "correct": "", "faithful": ""}, "a review sheet"),
        ("a.jsonl", {"session_id": "1", "role": "user", "content": "Why?"}, "a log"),
        ("a.jsonl", {"question": "Why?", "context": "So.", "expected_output": "So."}, "test cases"),
    ],
)
def test_a_table_that_no_command_named_is_known_by_its_columns(make_workspace, tmp_path, name, row, kind):
    workspace = make_workspace(DOCS)
    write_rows(tmp_path / "docs" / name, [row])
    corpus = load_corpus(workspace)
    assert set(corpus.documents) == set(DOCS)
    assert kind in dict(corpus.skipped)[name]


def test_recorded_answers_in_the_settings(make_workspace):
    assert documents(make_workspace(DOCS, target={"use": "../docs/faq/cases.csv"})) == {"plans.md"}


@pytest.mark.parametrize(("setting", "out"), [(".", "."), ("..", "..")])
def test_outputs_beside_a_workspace_among_its_documents(make_workspace, cli, setting, out):
    workspace = make_workspace(corpus={"path": setting}, dedup={"match": "text"})
    folder = workspace.path(out)
    (folder / "guide").mkdir()
    (folder / "guide" / "README.md").write_text(PRICE)
    write_rows(workspace.root / "own.yaml", [{"question": "What does Team cost?", "quote": PRICE}])
    cli("import", "own.yaml")
    for _ in range(2):
        for kind, name in {"beir": "beir", "trec": "list.txt", "hf": "."}.items():
            cli("export", "--draft", "--format", kind, "--out", folder / name)
    assert documents(workspace) == {"guide/README.md"}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "settings",
    [
        '[corpus]\npath = "../docs"\nexclude = [\n  "old",  # not yet checked\n]\n[dedup]\nmatch = "text"\n',
        'corpus.path = "../docs"  # not yet checked\n\n[dedup]\nmatch = "text"\n',
        'corpus = { path = "../docs" }  # not yet checked\n\n[dedup]\nmatch = "text"\n',
    ],
)
def test_the_rest_of_the_settings_stay_as_typed(make_workspace, cli, tmp_path, settings, end):
    workspace = make_workspace(DOCS)
    (workspace.root / "goldlist.toml").write_text(settings, newline=end)
    cli("import", tmp_path / "docs" / "faq" / "cases.csv")
    assert documents(workspace) == {"plans.md"}
    assert f"# not yet checked{end}".encode() in (workspace.root / "goldlist.toml").read_bytes()


def test_init_says_which_files_among_the_documents_are_none(cli, tmp_path):
    write_rows(sheet := tmp_path / "docs" / "faq.csv", [{"question": "Why?", "answer": "So."}])
    notes = cli("init", tmp_path / "eval", "--docs", sheet.parent, "--expert", sheet, "--json")["notes"]
    assert any("faq.csv" in note and "not as documents" in note for note in notes)
