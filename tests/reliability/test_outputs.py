"""No output replaces an input or a file of the workspace, and no name leads out of its folder."""

import json
import shutil

import pytest

from goldlist.tables import write_rows
from goldlist.workspace.files import write_text
from tests.reliability.processes import goldlist_in
from tests.reliability.workspaces import configure, contents

HARMFUL = [
    "dedup rows.jsonl --exact --out data/pool.jsonl",
    "dedup rows.jsonl --exact --out kept.jsonl --removed annotation/decisions.jsonl",
    "dedup rows.jsonl --exact --out sample/log.jsonl",
    "dedup rows.jsonl --exact --out link/pool.jsonl",
    "dedup rows.jsonl --exact --out data/../rows.jsonl",
    "judge rows.jsonl --out data/baseline",
    "judge rows.jsonl --out data/releases/v1",
    "judge rows.jsonl --out RUN",
    "export --format jsonl --out data/releases/v1/cases.jsonl",
    "export --format jsonl --out RUN/results.jsonl",
    "export --format trec --out sample/handbook/plans.md",
    "export --format trec --out .gitignore",
    "export --format trec --out rows.qrels",
    "export --format beir --out beir",
    "export --format hf --out sample/handbook",
    "export --format csv --out logs/new.csv",
    "compare --markdown annotation/guidelines.md",
    "compare --markdown sample/handbook/api.md",
    "compare --markdown same.txt --junit same.txt",
    "report --out sample/handbook/report.html",
    "review export sample/handbook/answers.csv --all",
    "calibrate export data/releases/v1/grades.csv",
]


@pytest.fixture
def root(copy_of):
    root = copy_of("scored")
    for name in ("rows.jsonl", "beir/queries.jsonl", "rows.topics.tsv", "logs/old.csv"):
        write_rows(root / name, [{"question": "Why?", "answer": "Because."}])
    configure(root, "expert", files=["beir/queries.jsonl", "rows.topics.tsv"])
    configure(root, "logs", files=["sample/log.jsonl", "logs/*.csv"])
    (root / "link").symlink_to(root / "data")
    return root


@pytest.mark.parametrize("line", HARMFUL)
def test_an_output_is_refused_and_nothing_changes(root, line):
    before = contents(root)
    line = line.replace("RUN", str(min((root / "data" / "runs").iterdir())))
    error = goldlist_in(root, *line.split(), status=2)["error"]
    assert "another" in error
    assert contents(root) == before


def test_a_workspace_is_safe_from_outside_too(root, tmp_path):
    arguments = ["dedup", root / "rows.jsonl", "--exact", "--out", root / "data" / "pool.jsonl"]
    assert "belongs to the workspace" in goldlist_in(tmp_path, *arguments, status=2)["error"]


@pytest.mark.parametrize("docs", ["sample/handbook", ".."])
def test_an_earlier_output_can_be_replaced(root, docs):
    configure(root, "corpus", path=docs)
    for _ in range(2):
        goldlist_in(root, "export", "--format", "csv", "--out", "data/list.csv")
        goldlist_in(root, "judge", "rows.jsonl", "--out", "judged", "--metrics", "answer_relevance")
    assert (root / "judged" / "run.json").is_file()


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "pool.jsonl").touch(mode=0o600)
    write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_names_do_not_lead_out_of_their_folders(root):
    secret = "The vault opens with the word marzipan."
    (root.parent / "secret.md").write_text(f"# Vault\n\n{secret}\n")
    (root / "sample" / "handbook" / "linked.md").symlink_to(root.parent / "secret.md")
    (root / "sample" / "handbook" / "above").symlink_to(root.parent)
    shutil.copytree(root / "data" / "releases" / "v1", root.parent / "v9")
    outside = sorted(root.parent.iterdir())
    docs = ["../../../secret.md", str(root.parent / "secret.md"), "linked.md", "above/secret.md"]
    rows = [
        {"id": f"../../../case{n}", "question": f"What opens vault {n}?", "answer": "A word.", "doc": doc}
        for n, doc in enumerate(docs)
    ]
    write_rows(root / "cases.jsonl", rows)
    goldlist_in(root, "import", "cases.jsonl", "--approved-by", "../../../tester")
    goldlist_in(root, "release", "-m", "Second")
    goldlist_in(root, "review", "export", "all.csv", "--all")
    goldlist_in(root, "export", "--format", "beir", "--out", "exported")
    goldlist_in(root, "run", "--system-version", "../../../out")
    for line in ("diff ../../../v9", "run --version ../../../v9", "run --rubric ../../secret"):
        assert "marzipan" not in json.dumps(goldlist_in(root, *line.split(), status=2))
    assert sorted(root.parent.iterdir()) == outside
    assert [name for name, data in contents(root).items() if b"marzipan" in data] == [
        "sample/handbook/linked.md"
    ]
