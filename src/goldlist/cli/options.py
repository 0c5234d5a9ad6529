"""Options that several commands take."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate requests and cost; spend nothing.")]
MaxUsd = Annotated[
    float | None, typer.Option(min=0, metavar="USD", help="Never spend more than this many US dollars.")
]
Batch = Annotated[bool, typer.Option("--batch", help="Use Anthropic's batches: half price, within 24 hours.")]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Do the heavy work on this Dask cluster: tcp://HOST:8786."),
]


def alone(context: typer.Context) -> bool:
    """Whether a group was called with no subcommand. Its options are for that case only."""
    if context.invoked_subcommand and any(
        context.params[option.name] not in (option.default, ())
        for option in context.command.params
        if option.name
    ):
        raise typer.BadParameter(f"put options after `{context.invoked_subcommand}`.")
    return not context.invoked_subcommand
