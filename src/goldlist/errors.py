"""Errors that reach the user as one message, with no traceback."""

import errno
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError
    from pydantic_core import ErrorDetails


class GoldlistError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""

    exit_code = 2


class InputError(GoldlistError):
    """A file, argument, setting or key is wrong."""


class CheckError(GoldlistError):
    """Stored data failed a check, as an edited release does."""

    exit_code = 1


class IncompleteError(GoldlistError):
    """The work stopped early. What was finished is kept, and the same command resumes it."""

    exit_code = 3


def from_system(error: OSError | MemoryError) -> GoldlistError:
    """What the machine refused, and the remedy."""
    kept = "Finished work is kept, and the same command goes on from there."
    if isinstance(error, MemoryError):
        return IncompleteError(f"Out of memory. Free some, or split the input. {kept}")
    cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return IncompleteError(f"{cause}. Free some disk space. {kept}")
    return InputError(cause)


def explain(error: "ValidationError") -> str:
    """Name the fields that are wrong. Values are left out, since they may be personal data."""
    return "; ".join(map(fault, error.errors()[:5]))


def fault(item: "ErrorDetails") -> str:
    """One of a validation's errors, as `mix.log: unknown key`."""
    message = (
        "unknown key" if item["type"] == "extra_forbidden" else item["msg"].removeprefix("Value error, ")
    )
    place = ".".join(map(str, item["loc"]))
    return f"{place}: {message}" if place else message
