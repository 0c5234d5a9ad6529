"""Prices, and a cap that requests in flight count against."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from goldlist.config.models import Price
from goldlist.llm.request import ReplyError
from goldlist.llm.wire import Call, Completion, Server
from goldlist.records.base import Usage

# Providers add instructions of their own for structured output.
_HIDDEN_PROMPT_TOKENS = 600


def cost(server: Server, price: Price | None, used: Completion) -> float | None:
    """In US dollars; None for a model with no known price."""
    if price:
        written = used.cache_write_tokens * 0.25
        return ((used.input_tokens + written) * price.input + used.output_tokens * price.output) / 1e6
    import genai_prices

    read = min(used.cache_read_tokens, used.input_tokens)
    tokens = genai_prices.Usage(
        input_tokens=used.input_tokens,
        output_tokens=used.output_tokens,
        cache_read_tokens=read,
        cache_write_tokens=min(used.cache_write_tokens, used.input_tokens - read),
    )
    provider = server.provider if server.hosted or server.provider == "anthropic" else None
    try:
        return float(genai_prices.calc_price(tokens, server.model, provider_id=provider).total_price)
    except LookupError:
        return None


def worst_case(call: Call) -> Completion:
    """The most that a call can use: no token is shorter than a byte."""
    tokens = len(call.prompt.encode()) + _HIDDEN_PROMPT_TOKENS
    cached = len(call.system.encode())
    return Completion("", input_tokens=tokens, cache_write_tokens=cached, output_tokens=call.max_tokens)


def likely_case(call: Call, output_tokens: int) -> Completion:
    """About 3.5 characters a token in English, and one in Chinese."""
    narrow = len(call.prompt.encode("ascii", "ignore"))
    tokens = round(narrow / 3.5) + len(call.prompt) - narrow
    return Completion("", input_tokens=tokens, output_tokens=output_tokens)


class Ledger:
    """What one command has spent, and why it sends no more."""

    def __init__(self, cap: float | None) -> None:
        self.cap = cap
        self.usage = Usage()
        self.stopped: str | None = None
        self.capped = False
        self.unconfirmed = 0.0
        """The worst case of requests that got no reply but may have been billed."""
        self._held: list[float] = []
        self._settled = asyncio.Event()

    def stop(self, reason: str) -> ReplyError:
        self.stopped = self.stopped or reason
        return ReplyError("stopped", self.stopped)

    def check_open(self) -> None:
        if self.stopped:
            raise ReplyError("stopped", self.stopped)

    @asynccontextmanager
    async def holding(self, worst: float) -> AsyncIterator[None]:
        """Wait until the cap has room for a request's worst case, and hold that room."""
        while self.cap is not None and self.spent + sum(self._held) + worst > self.cap and not self.stopped:
            if not self._held:
                self.capped = True
                remedy = "Raise --max-usd" if worst > self.cap else "Run the command again"
                raise self.stop(
                    f"The spend cap of ${self.cap:g} is reached: ${self.spent:.4f} is spent and the next "
                    f"request could cost ${worst:.4f}. {remedy} to go on from here."
                )
            self._settled.clear()
            await self._settled.wait()
        self.check_open()
        self._held.append(worst)
        try:
            yield
        finally:
            self._held.remove(worst)
            self._settled.set()

    @property
    def spent(self) -> float:
        return (self.usage.usd or 0) + self.unconfirmed
