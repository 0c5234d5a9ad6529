"""Makes a workflow an ordinary function: it blocks, also in a notebook, and takes paths as text.

Each also takes `scheduler=`, the address of a Dask cluster.
"""

import asyncio
import contextvars
import functools
import inspect
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, overload

from goldlist import parallel

P = ParamSpec("P")
R = TypeVar("R")

_PATHS = (Path, Path | None)


@overload
def blocking(workflow: Callable[P, Coroutine[Any, Any, R]]) -> Callable[P, R]: ...
@overload
def blocking(workflow: Callable[P, R]) -> Callable[P, R]: ...
def blocking(workflow: Callable[P, Any]) -> Callable[P, Any]:
    signature = inspect.signature(workflow)

    @functools.wraps(workflow)
    def call(*args: P.args, **kwargs: P.kwargs) -> Any:
        scheduler: Any = kwargs.pop("scheduler", None)
        signature.bind_partial(*args, **kwargs)  # Names a misspelt option, not the one that it leaves out.
        bound = signature.bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            bound.arguments[name] = _as_annotated(value, signature.parameters[name].annotation)
        with parallel.cluster(scheduler):
            result = workflow(*bound.args, **bound.kwargs)
            summary = _wait(result) if inspect.iscoroutine(result) else result
            if cluster := parallel.connected():
                summary.notes += cluster.notes()
        return summary

    return call


def _as_annotated(value: Any, annotation: Any) -> Any:
    """One text where a list is expected is a list of one, never a list of its letters."""
    if annotation in _PATHS and isinstance(value, str):
        return Path(value)
    if getattr(annotation, "__origin__", None) is Sequence:
        items = [value] if isinstance(value, str | Path) else value
        return [_as_annotated(item, annotation.__args__[0]) for item in items]
    return value


def _wait(work: Coroutine[Any, Any, R]) -> R:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _wait_in_thread(work)
    return asyncio.run(work)


def _wait_in_thread(work: Coroutine[Any, Any, R]) -> R:
    """A notebook's loop is running in this thread. Interrupting the cell cancels the work."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()

    def run() -> R:
        with runner:
            return runner.run(work, context=context)

    context = contextvars.copy_context()
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(run).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(lambda: [task.cancel() for task in asyncio.all_tasks(loop)])
            raise
