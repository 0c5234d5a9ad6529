"""The [models] and [llm] tables of goldlist.toml."""

from typing import Annotated

from pydantic import AfterValidator, Field

from goldlist.records.base import Record

LOCAL = "local"


def check_model_name(name: str) -> str:
    provider, _, model = name.partition(":")
    if name != LOCAL and not (provider in ("anthropic", "openai") and model):
        raise ValueError(f"'{name}' is no model name: use local, anthropic:MODEL or openai:MODEL")
    return name


ModelName = Annotated[str, AfterValidator(check_model_name)]


class ModelSettings(Record):
    """Each is `local`, `anthropic:MODEL` or `openai:MODEL`. Keys come from the environment."""

    writer: ModelName = LOCAL
    """Writes questions, drafts answers for logged ones and, in separate requests, checks them."""
    judge: ModelName = LOCAL
    """Scores replies."""
    answerer: ModelName = LOCAL
    """Answers in the built-in reference system."""


class Price(Record):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Endpoint(Record):
    """Where one model is served, when the SDK's own variables point elsewhere."""

    base_url: str
    key_variable: str | None = None
    """The environment variable that holds this server's key."""


class LlmSettings(Record):
    """Limits on requests to language models."""

    concurrency: int = Field(default=16, ge=1)
    """Requests in flight for each model. It falls for a while after a 429."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    """The most requests that each model is sent in a minute."""
    attempts: int = Field(default=8, ge=1)
    """Tries at one request when the server is busy or unreachable."""
    timeout_s: float = Field(default=300, gt=0)
    """How long one reply may take."""
    max_usd: float | None = Field(default=None, ge=0)
    """The spend cap of each command; `--max-usd` overrides it."""
    prices: dict[ModelName, Price] = Field(default_factory=dict)
    """Dollars per million tokens, as in `{ "openai:qwen3" = { input = 0.2, output = 0.6 } }`."""
    endpoints: dict[ModelName, Endpoint] = Field(default_factory=dict)
    """Servers by model, as in `{ "openai:qwen3" = { base_url = "...", key_variable = "QWEN_KEY" } }`."""
