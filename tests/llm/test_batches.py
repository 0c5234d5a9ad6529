import pytest

from goldlist.errors import InputError

MODEL = "anthropic:claude-sonnet-5-6"
TEXTS = [f"text {number}" for number in range(30)]


def test_requests_go_in_one_batch_at_half_price(ask, llm_server):
    batched = ask(MODEL, TEXTS, batch=True)
    direct = ask(MODEL, TEXTS, options={"sample": "direct"})
    assert batched.said == TEXTS
    assert len(llm_server.batches) == 1
    assert batched.usage.usd == pytest.approx(direct.usage.usd / 2)
    assert llm_server.calls[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize("batch_again", [True, False])
def test_a_batch_is_collected_after_the_process_ended(ask, llm_server, batch_again):
    ask(MODEL, ["loads the SDK"])
    llm_server.batches_end = False
    with pytest.raises(TimeoutError):
        ask(MODEL, TEXTS, batch=True, within_s=2)
    llm_server.batches_end = True
    assert ask(MODEL, TEXTS, batch=batch_again).said == TEXTS
    assert len(llm_server.calls) == 31


def test_failed_items_go_in_a_second_batch(ask, llm_server):
    faults = {"text 3": 500, "text 4": "truncated"}
    llm_server.fault = lambda call: faults.pop(call.user, None)
    assert ask(MODEL, TEXTS, batch=True).said == TEXTS
    assert [len(batch) for batch in llm_server.batches.values()] == [30, 2]


def test_an_archived_batch_is_sent_again(ask, llm_server):
    ask(MODEL, ["loads the SDK"])
    llm_server.batches_end = False
    with pytest.raises(TimeoutError):
        ask(MODEL, TEXTS, batch=True, within_s=1)
    llm_server.batches_end = llm_server.batches_archived = True
    assert ask(MODEL, TEXTS).said == TEXTS


def test_an_unknown_model_is_named_after_one_batch(ask, llm_server):
    llm_server.fault = lambda call: (404, "model: claude-sonnet-5-6", {})
    with pytest.raises(InputError, match="does not serve"):
        ask(MODEL, TEXTS, batch=True)
    assert len(llm_server.batches) == 1


def test_batches_need_anthropic(ask):
    with pytest.raises(InputError, match="--batch needs"):
        ask("openai:gpt-4o-mini", TEXTS, batch=True)
