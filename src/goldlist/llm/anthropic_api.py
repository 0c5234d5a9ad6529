"""Anthropic's Messages and Message Batches APIs."""

from collections.abc import AsyncIterator
from typing import Any

import anthropic
from anthropic.types import Message

from goldlist.llm.request import ReplyError
from goldlist.llm.sdk_errors import translated, wrong_api
from goldlist.llm.wire import BusyError, Call, Completion, Server, http_error

_ERROR_STATUS = {"invalid_request_error": 400, "authentication_error": 401, "billing_error": 402}


class AnthropicApi:
    def __init__(self, server: Server, timeout_s: float) -> None:
        self._server = server
        credential = "auth_token" if server.key_variable == "ANTHROPIC_AUTH_TOKEN" else "api_key"
        options: dict[str, Any] = {credential: server.required_key()}
        options["default_headers"] = dict.fromkeys(server.withheld, anthropic.omit)
        self._client = anthropic.AsyncAnthropic(
            base_url=server.url, timeout=timeout_s, max_retries=0, open_telemetry=False, **options
        )

    async def complete(self, call: Call) -> Completion:
        # `messages.parse` would raise on a truncated reply, and lose its usage and stop reason.
        with translated(anthropic, self._server):
            message = await self._client.messages.create(**self._parameters(call))
        if not isinstance(message, Message) or message.content is None:
            raise wrong_api(self._server)
        return _completion(message)

    async def submit(self, calls: dict[str, Call]) -> str:
        requests: Any = [{"custom_id": key, "params": self._parameters(call)} for key, call in calls.items()]
        with translated(anthropic, self._server):
            return (await self._client.messages.batches.create(requests=requests)).id

    async def ended(self, batch: str) -> bool:
        """A batch that the server no longer has counts as ended, with no results."""
        with translated(anthropic, self._server):
            try:
                return (await self._client.messages.batches.retrieve(batch)).processing_status == "ended"
            except anthropic.NotFoundError:
                return True

    async def results(self, batch: str) -> AsyncIterator[tuple[str, Completion | Exception]]:
        with translated(anthropic, self._server):
            try:
                entries = await self._client.messages.batches.results(batch)
            except anthropic.NotFoundError:
                return
            async for entry in entries:
                if entry.result.type == "succeeded":
                    yield entry.custom_id, _completion(entry.result.message)
                elif entry.result.type == "errored":
                    cause = entry.result.error.error
                    status = _ERROR_STATUS.get(cause.type, 500)
                    yield entry.custom_id, http_error(self._server, status, cause.message, {})
                elif entry.result.type == "canceled":
                    yield entry.custom_id, ReplyError("unavailable", "its batch was cancelled")
                else:
                    yield entry.custom_id, BusyError("failing", "its batch expired")

    async def close(self) -> None:
        await self._client.close()

    def _parameters(self, call: Call) -> dict[str, Any]:
        return {
            "model": self._server.model,
            "max_tokens": call.max_tokens,
            "system": [{"type": "text", "text": call.system, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": call.user}],
            "output_config": {
                "format": {"type": "json_schema", "schema": anthropic.transform_schema(call.schema)}
            },
        }


def _completion(message: Message) -> Completion:
    read, written = message.usage.cache_read_input_tokens or 0, message.usage.cache_creation_input_tokens or 0
    cut = message.stop_reason in ("max_tokens", "model_context_window_exceeded")
    return Completion(
        text="".join(block.text for block in message.content if block.type == "text"),
        stop="truncated" if cut else "refused" if message.stop_reason == "refusal" else "end",
        input_tokens=message.usage.input_tokens + read + written,
        output_tokens=message.usage.output_tokens,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
