"""Turns the errors of either SDK into the gateway's. The two have the same error classes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from goldlist.errors import InputError
from goldlist.llm.wire import BusyError, BusyKind, Server, http_error


@contextmanager
def translated(sdk: ModuleType, server: Server) -> Iterator[None]:
    try:
        yield
    except sdk.APIStatusError as error:
        raise http_error(server, error.status_code, error.response.text, error.response.headers) from None
    except sdk.APITimeoutError:
        raise BusyError("timeout", "no reply within [llm] timeout_s") from None
    except sdk.APIConnectionError as error:
        cause = type(error.__cause__).__name__
        kind: BusyKind = "unreachable" if cause in ("ConnectError", "UnsupportedProtocol") else "cut_off"
        raise BusyError(kind, server.scrub(f"no connection to {server.url} ({cause})")) from None
    except json.JSONDecodeError:
        raise BusyError("cut_off", "the server's response was cut off") from None


def wrong_api(server: Server) -> InputError:
    return InputError(server.scrub(f"{server.url} does not speak the {server.provider} API. Check the URL."))
