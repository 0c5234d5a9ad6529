"""A command that is killed, finds the disk full or meets its twin loses nothing, and the next one goes on."""

import json
import os
import random
import signal
from functools import partial
from itertools import count

import pytest

from tests.reliability.processes import Command, at_replacement, at_step, die, goldlist_in, limit_files
from tests.reliability.workspaces import CONCURRENCY, contents, holders, litter, state

WRITERS = {
    "init": ("empty", "init"),
    "demo": ("empty", "demo ."),
    "build": ("new", "build --size 10"),
    "synth": ("new", "synth --size 3"),
    "sample": ("new", "sample --size 4"),
    "import": ("new", "import sample/expert.yaml --approved-by tester"),
    "reflow": ("built", "reflow --size 2"),
    "review export": ("built", "review export second.xlsx"),
    "review import": ("built", "review import sheet.csv --reviewer tester"),
    "release": ("reviewed", "release -m First"),
    "retire": ("scored", "retire CASE -m Outdated"),
    "purge": ("scored", "purge CASE"),
    "run": ("scored", "run --repeats 2"),
    "promote": ("edited", "promote"),
    "report": ("scored", "report --out report.html"),
    "compare": ("scored", "compare --markdown gate.md --junit gate.xml"),
    "calibrate": ("scored", "calibrate export blind.xlsx"),
    "calibrate import": ("graded", "calibrate import grades.csv --reviewer tester"),
    "coverage": ("unsorted", "coverage"),
    "stale": ("edited", "stale --fix"),
    "judge": ("new", "judge sample/log10.jsonl --out judged"),
    "dedup": ("new", "dedup sample/log.jsonl --exact --out kept.xlsx --removed removed.csv"),
    "fill": ("reviewed", "fill --only doc"),
    "export": ("scored", "export --format beir --out exported"),
}


def arguments(line, root):
    released = state(root)["releases"].get("v1")
    return (line.replace("CASE", released[0].id) if released else line).split()


@pytest.mark.parametrize("name", WRITERS)
def test_a_kill_between_any_two_writes(copy_of, server, name):
    stage, line = WRITERS[name]
    command, results = arguments(line, copy_of(stage)), []
    for number in count(1):
        root = copy_of(stage)
        server.calls.clear()
        first = Command(root, *command, prepare=partial(at_replacement, number, die, root)).wait()
        if first.status != -signal.SIGKILL:
            break
        assert not litter(root)
        assert state(root)["baseline"] or name != "promote"
        goldlist_in(root, *command)
        assert not [path for path in contents(root) if ".tmp-" in path]
        results.append((state(root), len(server.calls)))
    assert first.status == 0, first.stderr
    assert results
    for number, (found, requests) in enumerate(results, 1):
        assert found == state(root), number
        assert requests == len(server.calls), number


@pytest.mark.parametrize("name", WRITERS)
def test_a_kill_at_random_steps(copy_of, tmp_path, name):
    """KILLS=50 in the environment tries that many steps of each command."""
    stage, line = WRITERS[name]
    whole, tally = copy_of(stage), tmp_path / "steps"
    command = arguments(line, whole)
    goldlist_in(whole, *command, prepare=partial(at_step, 0, die, whole, tally))
    steps = range(1, tally.stat().st_size + 1)
    for number in random.Random(name).sample(steps, min(int(os.environ.get("KILLS", 1)), len(steps))):
        root = copy_of(stage)
        Command(root, *command, prepare=partial(at_step, number, die, root)).wait()
        assert not litter(root), number
        if state(root) != state(whole):
            goldlist_in(root, *command)
        assert state(root) == state(whole), number


@pytest.mark.parametrize("name", WRITERS)
def test_two_at_once_do_what_two_in_a_row_do(copy_of, server, name):
    stage, line = WRITERS[name]
    in_a_row, root = copy_of(stage), copy_of(stage)
    command = arguments(line, root)
    statuses = {Command(in_a_row, *command).wait().status for _ in range(2)}
    outcomes = [twin.wait() for twin in [Command(root, *command) for _ in range(2)]]
    assert {0} <= {outcome.status for outcome in outcomes} <= statuses, outcomes
    assert state(root) == state(in_a_row)
    assert not litter(root)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "Ctrl-C"])
@pytest.mark.parametrize("name", ["build", "run"])
def test_a_stop_amid_requests_repeats_only_those_in_flight(copy_of, server, name, stop):
    """ragas#1522"""
    stage, line = WRITERS[name]
    whole, root = copy_of(stage), copy_of(stage)
    goldlist_in(whole, *line.split())
    needed = len(server.calls)
    server.calls.clear()
    moment = random.Random(f"{name} {stop}").randint(2, needed)
    server.fault = lambda call: command.send(stop) if len(server.calls) == moment else None
    command = Command(root, *line.split(), "--json")
    stopped = command.wait()
    if stop == signal.SIGINT:
        assert (stopped.status, stopped.document["status"]) == (130, "error")
    goldlist_in(root, *line.split())
    assert state(root) == state(whole)
    assert len(server.calls) <= needed + CONCURRENCY
    assert not litter(root)


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_is_named_and_harms_nothing(copy_of, name):
    stage, line = WRITERS[name]
    whole, root = copy_of(stage), copy_of(stage)
    command = arguments(line, root)
    goldlist_in(whole, *command)
    baseline = state(root)["baseline"]
    error = goldlist_in(root, *command, status=3, prepare=partial(limit_files, 1000))["error"]
    assert "space" in error and ".tmp-" not in error
    assert len(state(root)["baseline"]) == len(baseline)
    assert not litter(root)
    goldlist_in(root, *command)
    assert state(root) == state(whole)


def test_a_purge_reaches_what_a_killed_command_left(copy_of):
    root = copy_of("reviewed")
    Command(root, "release", "-m", "First", prepare=partial(at_replacement, 3, die, root)).wait()
    case = next(
        case
        for case in map(json.loads, (root / "data/pool.jsonl").read_text().splitlines())
        if case["source"] == "synthetic"
    )
    assert any(".tmp-" in name for name in holders(root, case["question"]))
    goldlist_in(root, "purge", case["id"])
    assert holders(root, case["question"]) == ["sheet.csv"]


@pytest.mark.parametrize("number", [1, 2])
def test_a_killed_init_can_be_run_again(tmp_path, number):
    Command(tmp_path, "init", prepare=partial(at_replacement, number, die, tmp_path)).wait()
    goldlist_in(tmp_path, "init")
    expected = {".gitattributes", ".gitignore", "annotation/guidelines.md", "goldlist.toml"}
    assert set(contents(tmp_path)) == expected
    assert (tmp_path / ".gitignore").read_text() == ".goldlist/\n"
