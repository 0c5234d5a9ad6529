"""Commands for `Summary.next`, which users paste as they are."""

import shlex


def spending(*words: object, max_usd: float | None, batch: bool) -> str:
    """A command that keeps the user's cap, and collects the batch that they started."""
    cap = [] if max_usd is None else ["--max-usd", f"{max_usd:g}"]
    return shlex.join(["goldlist", *map(str, words), *cap, *["--batch"] * batch])
