"""Gets one completion from one model: within the limits, past busy servers, and into the store."""

import asyncio
import random
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, cast

from goldlist.config.models import LlmSettings
from goldlist.errors import InputError
from goldlist.llm.batches import Batches
from goldlist.llm.faults import BusyError, QuotaError
from goldlist.llm.request import ReplyError
from goldlist.llm.spend import Ledger, cost, worst_case
from goldlist.llm.store import ReplyStore
from goldlist.llm.throttle import Throttle
from goldlist.llm.wire import Call, Completion, Provider, Server
from goldlist.records.base import Usage
from goldlist.text.counts import counted

if TYPE_CHECKING:
    from goldlist.llm.anthropic_api import AnthropicApi

_FIRST_WAIT_S, _LONGEST_BACKOFF_S = 0.5, 30
# A server that asks for more than this is out of quota, not busy.
_LONGEST_WAIT_S = 300
_MOST_TRIES = {"timeout": 2, "unreachable": 4}
# So many items failing in a row means that the server or the settings are at fault, not the items.
_MOST_FAILURES_IN_A_ROW = 10


class Sender:
    def __init__(
        self, name: str, settings: LlmSettings, store: ReplyStore, ledger: Ledger, batch: bool
    ) -> None:
        self.server = Server.of(name, settings.endpoints.get(name))
        if batch and self.server.provider != "anthropic":
            raise InputError(f"--batch needs an anthropic: model, and {name} is none.")
        self._name, self._settings, self._batch = name, settings, batch
        self._store, self._ledger = store, ledger
        self._throttle = Throttle(settings.concurrency, settings.requests_per_minute)
        self._failures_in_a_row = 0

    def usage(self, used: Completion, characters: int = 0, *, batched: bool | None = None) -> Usage:
        usd = cost(self.server, self._settings.prices.get(self._name), used)
        halved = self._batch if batched is None else batched
        return Usage(
            requests=1,
            prompt_characters=characters,
            input_tokens=used.input_tokens,
            output_tokens=used.output_tokens,
            usd=usd / 2 if usd and halved else usd,
        )

    def ready(self) -> None:
        self.server.required_key()
        if self._ledger.cap is not None and self.usage(Completion("", output_tokens=1)).usd is None:
            raise InputError(
                f"A spend cap needs the price of {self._name}. Give dollars per million tokens "
                f'under [llm]: prices = {{ "{self._name}" = {{ input = 1.0, output = 4.0 }} }}'
            )

    async def complete(self, key: str, call: Call) -> Completion:
        # A slot is held between tries too, so a throttled server sees fewer requests at once.
        async with nullcontext() if self._in_batch(key) else self._throttle.slot():
            try:
                completion = await self._persist(key, call)
            except QuotaError as error:
                raise self._ledger.stop(f"{error} Run the command again when it is restored.") from None
            except ReplyError as error:
                self._failures_in_a_row += error.kind in ("unavailable", "refused")
                if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                    cause = f"Requests to {self._name} keep failing: {error.detail.rstrip('.')}."
                    self._ledger.stop(f"{cause} Mend that, and run the command again.")
                raise
        self._failures_in_a_row = 0
        return completion

    async def close(self) -> None:
        if "_batches" in self.__dict__:
            await self._batches.close()
        if "_api" in self.__dict__:
            await self._api.close()

    async def _persist(self, key: str, call: Call) -> Completion:
        tries = 0
        while True:
            tries += 1
            try:
                return await self._send(key, call)
            except BusyError as busy:
                if busy.wait_s > _LONGEST_WAIT_S:
                    raise QuotaError(
                        f"{self._name} asks for a wait of {busy.wait_s:.0f} s ({busy})."
                    ) from None
                if tries >= min(self._settings.attempts, _MOST_TRIES.get(busy.kind, tries + 1)):
                    raise ReplyError("unavailable", f"{busy} ({counted(tries, 'try', 'tries')})") from None
                if busy.kind == "throttled":
                    self._throttle.slow_down()
                backoff = min(_FIRST_WAIT_S * 2 ** (tries - 1), _LONGEST_BACKOFF_S)
                await asyncio.sleep(max(busy.wait_s, backoff * random.uniform(0.75, 1.25)))

    async def _send(self, key: str, call: Call) -> Completion:
        self._ledger.check_open()
        api = self._api
        if self._store.pending_batch(key):
            return await self._batches.complete(key, call)
        worst = 0.0 if self._ledger.cap is None else self.usage(worst_case(call)).usd or 0.0
        async with self._ledger.holding(worst):
            try:
                if self._batch:
                    completion = await self._batches.complete(key, call)
                else:
                    await self._throttle.pace()
                    completion = await api.complete(call)
                    self._keep(key, completion, batched=False)
                    self._throttle.speed_up()
            except BusyError as busy:
                self._ledger.unconfirmed += worst if busy.kind in ("timeout", "cut_off") else 0
                raise
        self._ledger.usage.prompt_characters += len(call.prompt)
        return completion

    def _in_batch(self, key: str) -> bool:
        return self._batch or self._store.pending_batch(key) is not None

    def _keep(self, key: str, completion: Completion, batched: bool = True) -> None:
        self._store.add(key, completion)
        self._ledger.usage += self.usage(completion, batched=batched)

    @cached_property
    def _api(self) -> Provider:
        """Made at the first request that the store cannot answer, since an SDK takes a second to import."""
        self.ready()
        self._store.check_writable()
        # The table of prices loads while the first replies are awaited.
        asyncio.get_running_loop().call_later(0.1, self.usage, Completion(""))
        if self.server.provider == "anthropic":
            from goldlist.llm.anthropic_api import AnthropicApi

            return AnthropicApi(self.server, self._settings.timeout_s)
        from goldlist.llm.openai_api import OpenAiApi

        return OpenAiApi(self.server, self._settings.timeout_s)

    @cached_property
    def _batches(self) -> Batches:
        return Batches(cast("AnthropicApi", self._api), self._store, self._keep)
