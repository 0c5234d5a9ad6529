"""The command line. Modules here import nothing slow at the top, so that `--help` is quick."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import goldlist
from goldlist.cli import scheduler

GROUPS = (
    "setup", "build", "synth", "sample", "interop", "dedup", "review", "releases", "run", "compare",
    "calibrate", "report", "coverage", "documents", "stale", "sweep", "reflow", "serve", "elastic", "doctor",
)  # fmt: skip

SECTIONS = {
    "Start": "demo init doctor",
    "Generate a list": "build synth sample import dedup documents",
    "Review and release it": "review release log diff verify export retire purge",
    "Score a system": "run report compare promote judge pairwise calibrate sweep",
    "Keep the list current": "coverage fill reflow stale serve elastic",
}


class _Sectioned(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (
                            name.ljust(width),
                            self.commands[name].get_short_help_str(formatter.width - width - 6),
                        )
                        for name in names.split()
                    ]
                )


app = typer.Typer(
    cls=_Sectioned,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for group in GROUPS:
    commands = import_module(f"goldlist.cli.{group}").app
    scheduler.offer(commands)
    app.add_typer(commands)


def _print_version(asked: bool) -> None:
    if asked:
        print(goldlist.__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Build, review, version and score the evaluation set of a RAG system or agent.

    To see it work, with no key: goldlist demo
    """
