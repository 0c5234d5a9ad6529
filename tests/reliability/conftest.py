import os
import shutil
import sys

import pytest

from goldlist.shipped import shipped
from goldlist.tables import read_rows, write_rows
from goldlist.workspace import Workspace
from goldlist.workspace.pool import editing_pool, read_pool
from tests.fakes.llm_server import FakeLlmServer
from tests.reliability.workspaces import KEY, fill_in, start, start_git

if sys.platform != "linux":
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def _server():
    """One for all tests, since stored replies belong to a server's address."""
    with FakeLlmServer() as server:
        server.environment |= {"OPENAI_API_KEY": KEY, "OMP_NUM_THREADS": "1"}
        yield server


@pytest.fixture(autouse=True)
def server(_server, no_real_provider, monkeypatch):
    respond, fault = _server.respond, _server.fault
    for name, value in _server.environment.items():
        monkeypatch.setenv(name, value)
    _server.calls.clear()
    yield _server
    _server.respond, _server.fault = respond, fault


@pytest.fixture(scope="session")
def _stages(_server, tmp_path_factory):
    from tests.reliability.processes import goldlist_in

    stages, root = tmp_path_factory.mktemp("stages"), tmp_path_factory.mktemp("making")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
            patch.delenv(name)
        for name, value in _server.environment.items():
            patch.setenv(name, value)
        shutil.copytree(shipped("data"), root / "sample")
        lines = (root / "sample" / "log.jsonl").read_text().splitlines(keepends=True)
        (root / "sample" / "log10.jsonl").write_text("".join(lines[:10]))
        start(root)
        shutil.copytree(root, stages / "new")
        goldlist_in(root, "build", "--size", 10)
        shutil.copytree(root / ".goldlist" / "cache", stages / "new" / ".goldlist" / "cache")
        goldlist_in(root, "review", "export", "sheet.csv")
        fill_in(root / "sheet.csv")
        shutil.copytree(root, stages / "built")
        goldlist_in(root, "review", "import", "sheet.csv", "--reviewer", "tester")
        shutil.copytree(root, stages / "reviewed")
        goldlist_in(root, "release", "-m", "First")
        goldlist_in(root, "run")
        goldlist_in(root, "promote")
        goldlist_in(root, "run")
        shutil.copytree(root, stages / "scored")
        goldlist_in(root, "calibrate", "export", "grades.csv")
        write_rows(
            root / "grades.csv",
            [{**row.values, "correct": "yes", "faithful": "yes"} for row in read_rows(root / "grades.csv")],
        )
        shutil.copytree(root, stages / "graded")
        goldlist_in(root, "run", "--repeats", 2)
        _edit_documents(root)
        shutil.copytree(root, stages / "edited")
        with editing_pool(Workspace(shutil.copytree(stages / "built", stages / "unsorted"))) as pool:
            for case in pool.values():
                case.scenario = "general"
        (stages / "empty").mkdir()
        start_git(stages / "empty")
    return stages


def _edit_documents(root):
    """Every quote moves, and those of one document go."""
    spans = [span for case in read_pool(Workspace(root)) for span in case.evidence]
    for path in (root / "sample" / "handbook").rglob("*.md"):
        path.write_text("Updated.\n\n" + path.read_text())
    (root / "sample" / "handbook" / spans[0].doc).unlink()


@pytest.fixture
def copy_of(_stages, server, tmp_path_factory):
    """A copy of one of the stages above, such as `new`, `built`, `reviewed` or `scored`."""
    server.calls.clear()
    return lambda stage: shutil.copytree(_stages / stage, tmp_path_factory.mktemp(stage) / "workspace")
