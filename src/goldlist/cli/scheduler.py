"""Gives `--scheduler` to the commands that parse, scan logs, embed or deduplicate."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

import typer

from goldlist.cli.options import Scheduler

COMMANDS = (
    "build", "synth", "sample", "import", "dedup", "run", "coverage", "fill", "documents", "stale", "sweep",
    "reflow",
)  # fmt: skip

address: ContextVar[str | None] = ContextVar("scheduler", default=None)
"""What the running command was given."""


def offer(group: typer.Typer) -> None:
    for command in group.registered_commands:
        if command.callback and (command.name or command.callback.__name__) in COMMANDS:
            command.callback = _with_option(command.callback)


def _with_option(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def call(scheduler: str | None = None, **options: Any) -> None:
        token = address.set(scheduler)
        try:
            command(**options)
        finally:
            address.reset(token)

    own = inspect.signature(command)
    option = inspect.Parameter(
        "scheduler", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Scheduler
    )
    call.__dict__["__signature__"] = own.replace(parameters=[*own.parameters.values(), option])
    call.__annotations__ = {**command.__annotations__, "scheduler": Scheduler}
    return call
