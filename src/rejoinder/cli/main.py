"""The program: its commands, and how a mistake ends it."""

import sys
from typing import Annotated, NoReturn

import typer

from rejoinder.cli.commands import data, evaluating, exporting, rating, replying, reproducing, serving, training
from rejoinder.cli.output import remark
from rejoinder.errors import RejoinderError
from rejoinder.release import VERSION

app = typer.Typer(
    help="Train a small, steerable reply model on your own conversations.",
    epilog="Start with: rejoinder train chats.csv --out bot",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    evaluating.demo,
    data.prepare,
    data.label,
    training.train,
    training.reinforce,
    training.adapt,
    replying.reply,
    replying.score,
    evaluating.evaluate,
    rating.rate,
    serving.serve,
    exporting.export,
    reproducing.reproduce,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"rejoinder {VERSION}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Declares the options that come before a command."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="rejoinder")
    except (RejoinderError, OSError) as error:
        _refuse(str(error))
    except ModuleNotFoundError as error:  # in the light install of an exported model
        _refuse(f"This needs {error.name}, which is not installed. Install rejoinder again without --no-deps.")


def _refuse(message: str) -> NoReturn:
    remark(f"error: {message}")
    sys.exit(2)
