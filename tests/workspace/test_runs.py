import pytest

from goldlist.errors import InputError
from goldlist.records.run import Result, Run
from goldlist.workspace import runs


def write(folder, name):
    record = Run(id=name, started="2026-03-01T00:00:00Z", target="a.csv", judge="local")
    runs.write_run(folder, record, [Result(id=name, question="Why?")])


def held(folder):
    record, [result] = runs.read_run(folder)
    return record.id, result.id, sorted(path.name for path in folder.iterdir())


def test_a_run_that_was_half_moved_is_read_whole(tmp_path):
    write(tmp_path / "baseline", "old")
    write(incoming := tmp_path / "baseline" / "run.incoming", "new")
    (incoming / "results.jsonl").replace(tmp_path / "baseline" / "results.jsonl")
    assert held(tmp_path / "baseline") == ("new", "new", ["results.jsonl", "run.json"])


def test_a_run_that_arrives_while_another_is_written(tmp_path, monkeypatch):
    def arrive_first(*arguments):
        monkeypatch.undo()
        write(tmp_path / "run.incoming", "first")
        runs.write_record(*arguments)

    monkeypatch.setattr(runs, "write_record", arrive_first)
    write(tmp_path, "second")
    assert held(tmp_path) == ("second", "second", ["results.jsonl", "run.json"])


def test_a_baseline_whose_results_were_not_committed(tmp_path):
    write(tmp_path, "old")
    (tmp_path / "results.jsonl").unlink()
    with pytest.raises(InputError, match="git does not ignore it"):
        runs.read_run(tmp_path)
