"""What passes between the gateway and a provider's SDK."""

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, Literal, Protocol

from goldlist.config.models import Endpoint
from goldlist.errors import InputError
from goldlist.llm.request import ReplyError
from goldlist.text.safety import encodable

BusyKind = Literal["throttled", "failing", "unreachable", "timeout", "cut_off"]

_HOSTED = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_QUOTA = re.compile(
    r"insufficient.(quota|balance)|credit balance|spend.limit|usage limit|exceeded your current quota", re.I
)
_TOO_LONG = re.compile(r"too long|context.(length|size|window)|request too large|too many tokens", re.I)
# Rate limits that sound like something worse: Bedrock's "too many tokens" and Gemini's "quota".
_PASSING = re.compile(r"please wait before|PerMinute", re.I)


@dataclass(frozen=True)
class Server:
    """Where a model is served, and with which key."""

    provider: str
    model: str
    url: str
    key_variable: str | None
    key: str | None = field(repr=False)
    withheld: tuple[str, ...] = ()
    """Headers that the SDK would take from the environment, and that are not meant for this server."""

    @classmethod
    def of(cls, name: str, endpoint: Endpoint | None) -> "Server":
        """A server from the settings gets only the key named there, never the provider's."""
        provider, _, model = name.partition(":")
        if endpoint:
            url, variable = endpoint.base_url, endpoint.key_variable
        else:
            url = os.environ.get(f"{provider.upper()}_BASE_URL") or _HOSTED[provider]
            variable = f"{provider.upper()}_API_KEY"
            if (
                provider == "anthropic"
                and not os.environ.get(variable)
                and os.environ.get("ANTHROPIC_AUTH_TOKEN")
            ):
                variable = "ANTHROPIC_AUTH_TOKEN"
        key = os.environ.get(variable, "").strip() if variable else None
        custom = os.environ.get(f"{provider.upper()}_CUSTOM_HEADERS", "") if endpoint else ""
        withheld = tuple(line.partition(":")[0].strip() for line in custom.split("\n") if ":" in line)
        return cls(provider, model, url.rstrip("/"), variable, key or None, withheld)

    @property
    def hosted(self) -> bool:
        return self.url == _HOSTED[self.provider]

    def required_key(self) -> str:
        """Self-hosted servers mostly need none, but the SDKs insist on a value."""
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.key_variable} holds characters that no key has. Paste the key again.")
        if self.hosted and not self.key:
            raise InputError(f"{self.provider}:{self.model} needs a key. Set {self.key_variable}.")
        return self.key or "none"

    def scrub(self, message: str) -> str:
        """Servers echo keys in their errors, and URLs may hold passwords."""
        message = message.replace(self.key, "***") if self.key and len(self.key) > 6 else message
        return re.sub(r"(?<=://)[^/@\s]+@", "", message)[:500]


@dataclass(frozen=True)
class Call:
    system: str
    user: str
    schema_name: str
    schema: dict[str, Any]
    max_tokens: int

    @property
    def prompt(self) -> str:
        """All the text that is sent."""
        return self.system + self.user + json.dumps(self.schema, ensure_ascii=False)


@dataclass(frozen=True)
class Completion:
    """A reply as it was paid for, usable or not."""

    text: str
    stop: Literal["end", "truncated", "refused"] = "end"
    input_tokens: int = 0
    """Includes those read from and written to the provider's cache."""
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", encodable(self.text))


class Provider(Protocol):
    async def complete(self, call: Call) -> Completion: ...

    async def close(self) -> None: ...


class BusyError(Exception):
    """The same request may work later."""

    def __init__(self, kind: BusyKind, detail: str, wait_s: float = 0) -> None:
        super().__init__(detail)
        self.kind, self.wait_s = kind, wait_s


class QuotaError(Exception):
    """The account can make no more requests for now."""


def http_error(server: Server, status: int, body: str, headers: Mapping[str, str]) -> Exception:
    """What an error response means for this item, or for the whole command."""
    name, said = f"{server.provider}:{server.model}", server.scrub(f"HTTP {status}: {body}")
    if status == 429 and _PASSING.search(body) and "PerDay" not in body:
        return BusyError("throttled", said, retry_after(headers))
    if status == 402 or (status in (400, 403, 429) and _QUOTA.search(body)):
        return QuotaError(f"The quota of {name} is used up ({said}).")
    if status in (401, 403):
        remedy = f"Check {server.key_variable}." if server.key_variable else "Set its key_variable."
        return InputError(f"The server of {name} refused the key ({said}). {remedy}")
    if status == 404:
        return InputError(server.scrub(f"{server.url} does not serve {name}. Check the name and URL. {said}"))
    if status == 413 or (status in (400, 429, 500) and _TOO_LONG.search(body)):
        return ReplyError("too_long", said)
    if status in (408, 409, 429) or status >= 500:
        return BusyError("throttled" if status in (429, 529) else "failing", said, retry_after(headers))
    return ReplyError("refused", said)


def retry_after(headers: Mapping[str, str]) -> float:
    """Seconds that the server asks for, as a number or a date; 0 when it does not say."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return 0.0
