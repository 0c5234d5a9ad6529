"""Two commands at once in one workspace."""

import threading

import pytest

from tests.fakes.served import until
from tests.reliability.processes import Command, goldlist_in
from tests.reliability.workspaces import litter, state


def together(root, *lines):
    commands = [Command(root, *line.split(), "--json") for line in lines]
    return [command.wait() for command in commands]


@pytest.mark.parametrize("line", ["build --size 10", "synth --size 3"])
def test_two_at_once_pay_what_two_in_a_row_pay(copy_of, server, line):
    in_a_row, root = copy_of("new"), copy_of("new")
    for _ in range(2):
        goldlist_in(in_a_row, *line.split())
    paid = len(server.calls)
    assert [outcome.status for outcome in together(root, line, line)] == [0, 0]
    assert state(root) == state(in_a_row)
    assert len(server.calls) == 2 * paid


def test_a_review_and_a_release_go_through_while_a_build_waits_for_its_model(copy_of, server):
    root, expected, answer, released = copy_of("built"), copy_of("scored"), server.respond, threading.Event()
    server.respond = lambda call: released.wait(60) and answer(call)
    build = Command(root, "build", "--size", 16)
    until(lambda: server.calls)
    goldlist_in(root, "review", "import", "sheet.csv", "--reviewer", "tester")
    goldlist_in(root, "release", "-m", "First")
    released.set()
    assert build.wait().status == 0
    found, reviewed = state(root), state(expected)
    assert found["decisions"] == reviewed["decisions"]
    assert reviewed["standings"].items() <= found["standings"].items()
    assert all(found["pool"][name][0] == case[0] for name, case in reviewed["pool"].items())
    assert sum(status != "rejected" for status in found["standings"].values()) == 16


def test_two_reviewers_both_count(copy_of):
    root = copy_of("built")
    outcomes = together(root, *(f"review import sheet.csv --reviewer {name}" for name in ("one", "two")))
    assert [outcome.status for outcome in outcomes] == [0, 0]
    decisions = (root / "annotation" / "decisions.jsonl").read_text()
    assert decisions.count('"reviewer":"one"') == decisions.count('"reviewer":"two"') == 10


def test_two_releases_make_one(copy_of):
    root = copy_of("reviewed")
    outcomes = together(root, "release -m One", "release -m Two")
    assert sorted(outcome.status for outcome in outcomes) == [0, 2]
    assert list(state(root)["releases"]) == ["v1"]
    goldlist_in(root, "verify")


def test_two_runs_make_two(copy_of):
    root = copy_of("scored")
    one, two = (outcome.document for outcome in together(root, "run --repeats 2", "run --repeats 2"))
    assert one["id"] != two["id"]
    assert one["metrics"] == two["metrics"]
    assert len(list((root / "data" / "runs").glob("*/report.html"))) == 4
    assert not litter(root)
