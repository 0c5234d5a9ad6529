"""Options that several commands take."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate requests and cost; spend nothing.")]
MaxUsd = Annotated[float | None, typer.Option(min=0, help="Never spend more than this many US dollars.")]
Batch = Annotated[bool, typer.Option("--batch", help="Use Anthropic's batches: half price, within 24 hours.")]


def pairs(given: list[str] | None) -> dict[str, str]:
    """The values of a repeated `--option KEY=VALUE`."""
    from goldlist.errors import InputError

    if wrong := [item for item in given or [] if "=" not in item]:
        raise InputError(f"Write '{wrong[0]}' as FIELD=NAME.")
    return {key.strip(): value.strip() for key, _, value in (item.partition("=") for item in given or [])}
