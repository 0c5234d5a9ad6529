"""The chat completions API of OpenAI and of servers that follow it."""

import json
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from goldlist.llm.sdk_errors import translated, wrong_api
from goldlist.llm.wire import BusyError, Call, Completion, Server

# What a server may not accept, and the words by which its refusal names it.
_FEATURES = {
    "max_tokens": ("max_completion_tokens",),
    "temperature": ("temperature",),
    "json_schema": ("response_format", "json_schema"),
}


class OpenAiApi:
    def __init__(self, server: Server, timeout_s: float) -> None:
        self._server = server
        omitted: Any = dict.fromkeys(server.withheld, openai.omit)
        self._client = openai.AsyncOpenAI(
            base_url=server.url,
            api_key=server.required_key(),
            timeout=timeout_s,
            max_retries=0,
            default_headers=omitted,
        )
        self._accepted = set(_FEATURES) - ({"max_tokens"} if server.hosted else set())

    async def complete(self, call: Call) -> Completion:
        with translated(openai, self._server):
            response = await self._create(call)
        if not isinstance(response, ChatCompletion):
            raise wrong_api(self._server)
        if not response.choices:
            raise BusyError("failing", self._server.scrub(f"no choices in {response.to_json(indent=None)}"))
        choice, usage = response.choices[0], response.usage
        text = choice.message.content or choice.message.refusal or ""
        refused = choice.message.refusal or choice.finish_reason == "content_filter"
        details = usage.prompt_tokens_details if usage else None
        return Completion(
            text=text,
            stop="refused" if refused else "truncated" if choice.finish_reason == "length" else "end",
            # With no counts from the server, bytes are an upper bound, so a spend cap still holds.
            input_tokens=usage.prompt_tokens if usage else len(call.prompt.encode()),
            output_tokens=usage.completion_tokens if usage else min(len(text.encode()), call.max_tokens),
            cache_read_tokens=(details.cached_tokens or 0) if details else 0,
        )

    async def close(self) -> None:
        await self._client.close()

    async def _create(self, call: Call) -> object:
        """Send the call, leaving out from then on any feature that the server says it lacks."""
        while True:
            features = set(self._accepted)
            try:
                return await self._client.chat.completions.create(**self._parameters(call, features))
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                lacking = {
                    name for name in features if any(word in error.message for word in _FEATURES[name])
                }
                if not lacking:
                    raise
                self._accepted -= lacking

    def _parameters(self, call: Call, features: set[str]) -> dict[str, Any]:
        system = call.system
        form: dict[str, Any] = {"type": "json_object"}
        if "json_schema" in features:
            schema = {"name": call.schema_name, "schema": call.schema, "strict": True}
            form = {"type": "json_schema", "json_schema": schema}
        else:
            system += (
                f"\n\nReply with JSON that fits this schema:\n{json.dumps(call.schema, ensure_ascii=False)}"
            )
        return {
            "model": self._server.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": call.user}],
            "response_format": form,
            "max_tokens" if "max_tokens" in features else "max_completion_tokens": call.max_tokens,
            **({"temperature": 0} if "temperature" in features else {}),
        }
