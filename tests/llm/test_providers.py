"""What the providers document, or are known to do, beyond the plain reply."""

import json
from typing import Literal

import anthropic
import httpx2
import pytest
from pydantic import BaseModel

from goldlist.llm import ReplyError
from goldlist.llm.faults import BusyError, translated
from goldlist.llm.schema import read_reply
from goldlist.llm.wire import Completion, Server

CLAUDE, GPT = "anthropic:claude-sonnet-5-6", "openai:gpt-5.6-terra"


@pytest.mark.parametrize("batch", [False, True])
def test_a_schema_that_anthropic_cannot_compile_goes_in_the_prompt(ask, llm_server, batch):
    llm_server.fault = lambda call: (400, "The compiled grammar is too large.", {}) if call.schema else None
    assert ask(CLAUDE, ["a", "b"], batch=batch).said == ["a", "b"]
    assert '"said"' in llm_server.calls[-1].system


def test_a_server_that_drops_the_schema_is_shown_it(ask, model, llm_server):
    llm_server.respond = lambda call: {"said": "a"} if '"said"' in call.user else {"text": "a"}
    assert ask(model, ["a"]).said == ["a"]


def test_a_reply_that_failed_enforcement_is_not_used(ask, llm_server):
    stops = ["end_turn", "schema_enforcement_failed"]
    llm_server.respond = lambda call: {"said": stops[-1]}
    llm_server.rewrite = lambda body: body | {"stop_reason": stops.pop()}
    assert ask(CLAUDE, ["a"]).said == ["end_turn"]


def test_a_choice_is_read_whatever_its_capitals():
    class Entry(BaseModel):
        text: str
        scenario: Literal["Billing and plans", "general"]

    class Entries(BaseModel):
        entries: list[Entry]

    def read(scenario):
        entry = {"text": "General", "scenario": scenario}
        return read_reply(Entries, Completion(json.dumps({"entries": [entry]}))).entries

    assert read("Billing And Plans") == [Entry(text="General", scenario="Billing and plans")]
    with pytest.raises(ReplyError, match="scenario"):
        read("Billing")


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"completion_tokens": 0, "prompt_tokens_details": {"cache_write_tokens": 1000}}, 1.25),
        ({"completion_tokens": 10, "total_tokens": 1500}, 1.5),
        ({"total_tokens": 1000}, 1),
    ],
)
def test_cache_writes_and_hidden_thoughts_are_paid_for(ask, llm_server, usage, dollars):
    llm_server.rewrite = lambda body: body | {"usage": {"prompt_tokens": 1000, **usage}}
    assert ask(GPT, ["a"], prices={GPT: {"input": 1000, "output": 1000}}).usage.usd == dollars


def test_a_filtered_prompt_fails_alone(ask, llm_server):
    flagged = 403, "Your chosen model requires moderation and your input was flagged", {}
    llm_server.fault = lambda call: flagged if call.user == "flagged" else None
    llm_server.rewrite = lambda body: (
        body | {"choices": [{"finish_reason": "content_filter"}]} if "filtered" in str(body) else body
    )
    *failed, fine = ask(GPT, ["flagged", "filtered", "fine"]).said
    assert ([error.kind for error in failed], fine) == (["refused", "refused"], "fine")


@pytest.mark.parametrize(("cause", "kind"), [("ConnectTimeout", "unreachable"), ("ReadTimeout", "timeout")])
def test_only_a_request_that_was_sent_can_have_been_billed(cause, kind):
    with pytest.raises(BusyError) as raised, translated(anthropic, Server.of(CLAUDE, None)):
        raise anthropic.APITimeoutError(httpx2.Request("POST", "/")) from getattr(httpx2, cause)("")
    assert raised.value.kind == kind


def test_a_server_with_no_json_mode_at_all_gets_the_prompt_alone(ask, llm_server):
    refusal = 400, "response_format is not supported by this model", {}
    llm_server.fault = lambda call: refusal if "response_format" in call.body else None
    assert ask(GPT, ["a", "b"], concurrency=1).said == ["a", "b"]
    forms = [call.body.get("response_format", {}).get("type") for call in llm_server.calls]
    assert forms == ["json_schema", "json_object", None, None]
    assert '"said"' in llm_server.calls[-1].system


@pytest.mark.parametrize(
    "wrapped",
    [
        '{"said": "a"}\n\nI hope this helps.',
        'Here it is:\n```json\n{"said": "a"}\n```',
        '<think>So {"said": "b"}? No.</think>\n{"said": "a"}',
    ],
)
def test_words_around_the_json_cost_no_second_request(ask, llm_server, wrapped):
    llm_server.respond = lambda call: wrapped
    assert (ask(GPT, ["a"]).said, len(llm_server.calls)) == (["a"], 1)


def test_a_reply_in_prose_is_called_so(ask, llm_server):
    llm_server.respond = lambda call: "It is right."
    assert ask(GPT, ["a"]).said[0].detail == "the reply holds no JSON object"
