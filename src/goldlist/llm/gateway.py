"""Gives stages their models. A model answers from the store when it can, and asks again for a bad reply."""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

from goldlist.config.models import LOCAL, LlmSettings, check_model_name
from goldlist.errors import InputError
from goldlist.llm.request import ReplyError, Request, T
from goldlist.llm.schema import read_reply, reply_schema
from goldlist.llm.sender import Sender
from goldlist.llm.spend import Ledger, likely_case
from goldlist.llm.store import ReplyStore
from goldlist.llm.wire import Call, spell_out
from goldlist.records.base import Usage, digest

_TRIES = {"truncated": 4, "invalid": 3}
_MOST_TOKENS = 16_000
# Hosted models may think first, and their thoughts count as output.
_THINKING_TOKENS = 2_000


class Llm:
    """One model."""

    def __init__(self, name: str, sender: Sender, store: ReplyStore, ledger: Ledger) -> None:
        self.name = name
        self._sender, self._store, self._ledger = sender, store, ledger
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def ready(self) -> None:
        """Fail now, before other work is paid for, if the key or a needed price is missing."""
        self._sender.ready()

    async def ask(self, request: Request[T]) -> T:
        """The model's reply. Raises ReplyError when this request gets no usable one."""
        key = self._key(request)
        async with self._asking.setdefault(key, asyncio.Lock()):
            reply, failures = self._recall(key, request)
            if reply is not None:
                self._ledger.usage.stored += 1
                return reply
            tries = 0
            while not (failures and tries >= _TRIES.get(failures[-1].kind, 0)):
                tries += 1
                completion = await self._sender.complete(key, self._call(request, failures))
                try:
                    return read_reply(request.schema, completion)
                except ReplyError as failure:
                    failures.append(failure)
            raise failures[-1]

    def estimate(self, requests: Iterable[Request[Any]], output_tokens: int) -> Usage:
        """What the requests would cost if each reply had that many tokens. Stored replies are free."""
        total = Usage()
        for request in requests:
            if self._recall(self._key(request), request)[0] is not None:
                total.stored += 1
            else:
                call = self._call(request, [])
                total += self._sender.usage(likely_case(call, output_tokens), len(call.prompt))
        return total

    async def close(self) -> None:
        await self._sender.close()

    def _key(self, request: Request[T]) -> str:
        asked = [request.system, request.user, reply_schema(request.schema), request.sample]
        return digest([self.name, self._sender.server.url, *asked], 40)

    def _recall(self, key: str, request: Request[T]) -> tuple[T | None, list[ReplyError]]:
        failures = []
        for completion in self._store.replies(key):
            try:
                return read_reply(request.schema, completion), []
            except ReplyError as failure:
                failures.append(failure)
        return None, failures

    def _call(self, request: Request[T], failures: list[ReplyError]) -> Call:
        """After a truncated reply there is more room; after an invalid one the model hears what was wrong."""
        room = request.max_tokens + (_THINKING_TOKENS if self._sender.server.hosted else 0)
        doubled = room * 2 ** sum(failure.kind == "truncated" for failure in failures)
        user, schema = request.user, reply_schema(request.schema)
        if failures and failures[-1].kind == "invalid":
            # Some servers take a schema and pass it on to no one.
            user += f"\n\nAn earlier reply to this was unusable ({failures[-1].detail}).{spell_out(schema)}"
        name = "".join(letter for letter in schema["title"] if letter.isascii() and letter.isalnum())
        return Call(request.system, user, name, schema, max(room, min(doubled, _MOST_TOKENS)))


class Gateway:
    """The models of one command, with their shared store and spend cap."""

    def __init__(
        self, settings: LlmSettings, store: Path, *, max_usd: float | None = None, batch: bool = False
    ) -> None:
        if max_usd is not None and not max_usd >= 0:
            raise InputError("The spend cap must be 0 or more.")
        self._settings, self.batch = settings, batch
        self.max_usd = settings.max_usd if max_usd is None else max_usd
        self._store = ReplyStore(store)
        self._ledger = Ledger(self.max_usd)
        self._models: dict[str, Llm] = {}

    @property
    def usage(self) -> Usage:
        return self._ledger.usage.model_copy()

    @property
    def capped(self) -> bool:
        """Whether the spend cap was reached."""
        return self._ledger.capped

    @property
    def spent(self) -> float:
        """What counts against the cap: `usage`, and the worst case of requests that got no reply."""
        return self._ledger.spent

    @property
    def stopped(self) -> str | None:
        """Why no more requests are sent: the spend cap, an exhausted quota or a server that keeps failing."""
        return self._ledger.stopped

    def model(self, name: str) -> Llm:
        if name not in self._models:
            try:
                if check_model_name(name) == LOCAL:
                    raise ValueError("this needs a language model: anthropic:MODEL or openai:MODEL")
            except ValueError as error:
                raise InputError(str(error)) from None
            sender = Sender(name, self._settings, self._store, self._ledger, self.batch)
            self._models[name] = Llm(name, sender, self._store, self._ledger)
        return self._models[name]

    async def close(self) -> None:
        for model in self._models.values():
            await model.close()
        self._store.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
