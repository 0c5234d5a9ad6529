import huggingface_hub
import pytest

from goldlist.errors import InputError
from goldlist.local import reader, runtime
from goldlist.local.nli import CONTRADICTION, ENTAILMENT, NEUTRAL, Nli


def test_nli_keeps_the_order_of_pairs_in_any_language():
    pairs = [
        ("It costs five dollars.", "It costs six dollars."),
        ("退款需要五天。", "退款要5天。"),
        ("The shop, which opened last year, sells bread and cakes.", "The shop's owner is French."),
    ]
    assert Nli().probabilities(pairs).argmax(axis=1).tolist() == [CONTRADICTION, ENTAILMENT, NEUTRAL]
    assert Nli().probabilities([]).shape == (0, 3)


def test_the_reader_finds_an_answer_past_its_window_and_knows_when_there_is_none():
    long = "Nothing happens. " * 150 + "The ticket costs 5 dollars."
    found, absent, empty = reader.read(
        [
            ("How much is the ticket?", long),
            ("Who is the king?", "The ticket costs 5 dollars."),
            ("why " * 600, ""),
        ]
    )
    assert (found.text, long[found.start : found.end]) == ("5 dollars", "5 dollars")
    assert found.margin > 0 > absent.margin
    assert empty.text == ""


@pytest.fixture
def hub_is_down(monkeypatch):
    runtime.fetch(reader.MODEL, ["config.json"])

    def refuse(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)


def test_a_downloaded_model_needs_no_network(hub_is_down):
    assert (runtime.fetch(reader.MODEL, ["config.json"]) / "config.json").is_file()


def test_a_failed_download_names_the_model_the_cause_and_the_remedy(hub_is_down):
    with pytest.raises(InputError, match=r"(?s)example/absent: no route.*HF_ENDPOINT"):
        runtime.fetch("example/absent", ["config.json"])


def test_a_damaged_model_names_its_folder(tmp_path):
    (tmp_path / "config.json").write_text("{")
    with pytest.raises(InputError, match="Delete its folder"):
        runtime.load(str(tmp_path), runtime.CLASSIFIER)
