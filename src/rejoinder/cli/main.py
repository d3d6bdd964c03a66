"""The commands. Each is a thin layer over the verb of the same name, and imports only when it runs."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import rejoinder
from rejoinder.errors import RejoinderError

app = typer.Typer(
    help="Train a small, steerable reply model on your own conversations.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

CORPUS_HELP = "A JSON Lines, CSV or TSV file of pairs, or a folder of train, valid and test files."
AsJson = Annotated[bool, Option("--json", help="Write one JSON object a line.")]
Force = Annotated[bool, Option("--force", help="Replace the folder that an earlier run wrote to --out.")]
Format = Annotated[str | None, Option(metavar="jsonl|csv|tsv", help="The files' format, if their names do not say.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where to compute.")]
Decoding = Annotated[str | None, Option(metavar="best|beam|greedy|sample", help="How to find replies. [default: best]")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress.")]


@app.command()
def demo(
    out: Annotated[Path | None, Option(metavar="MODEL", help="Keep the model in this folder.")] = None,
    minutes: Annotated[float, Option(help="Time to train for.")] = 3.0,
    force: Force = False,
) -> None:
    """Train on real public chats, then show replies and measures."""
    from rejoinder.cli import output

    bot, rows = rejoinder.demo(out=out, minutes=minutes, force=force)
    output.show_demo(bot, rows, out)


@app.command()
def prepare(
    files: Annotated[list[Path], Argument(metavar="FILE...", help=CORPUS_HELP)],
    out: Annotated[Path, Option(metavar="CORPUS", help="The folder to write the three splits to.")],
    format: Format = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Read, clean, split and count pairs."""
    from rejoinder.cli import output

    output.show_counts(rejoinder.prepare(files, out=out, format=format, force=force), as_json)


@app.command()
def train(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help=CORPUS_HELP)],
    out: Annotated[Path, Option(metavar="MODEL", help="The folder to write the model to.")],
    minutes: Annotated[float | None, Option(help="Time for the whole command. [default: 10]")] = None,
    steps: Annotated[int | None, Option(help="Updates to make. Unlike minutes, this repeats exactly.")] = None,
    seed: Annotated[int, Option(help="Sets the first weights and the order of the pairs.")] = 0,
    functions: Annotated[str, Option(metavar="auto|none", help="Whether to learn the pairs' functions.")] = "auto",
    config: Annotated[Path | None, Option(metavar="FILE.toml", help="Model and training settings.")] = None,
    format: Format = None,
    device: Device = "auto",
    force: Force = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
) -> None:
    """Train a reply model."""
    started = time.monotonic() - time.process_time()  # start-up counts too

    from rejoinder.cli import output

    bot = rejoinder.train(
        corpus,
        out=out,
        minutes=minutes,
        steps=steps,
        seed=seed,
        functions=functions,
        config=config,
        format=format,
        device=device,
        force=force,
        quiet=quiet,
        started=started,
    )
    output.show_trained(bot, as_json)


@app.command()
def reply(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that train wrote.")],
    post: Annotated[str | None, Argument(metavar="[POST]", help="Without it, posts are read as you type.")] = None,
    input: Annotated[Path | None, Option(metavar="FILE", help="A post a line, or a file of pairs.")] = None,
    function: Annotated[str | None, Option(help="The replies' function. [default: those that suit the post]")] = None,
    post_function: Annotated[str | None, Option(help="The post's function, if you know it.")] = None,
    n: Annotated[int, Option("-n", help="Replies for each post, up to 64.")] = 1,
    decoding: Decoding = None,
    temperature: Annotated[float | None, Option(help="Sample; below 1 is safer, above 1 bolder.")] = None,
    top_p: Annotated[float | None, Option(help="Sample from the likeliest tokens that hold this share.")] = None,
    seed: Annotated[int | None, Option(help="Makes sampling repeatable.")] = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Reply to a post, to a file of posts, or at a prompt."""
    from rejoinder.cli import output, posts

    groups = posts.gather(post, input)
    bot = rejoinder.load(model, device=device)
    for group in groups:
        replies = bot.reply_many(
            group,
            function=function,
            post_function=post_function,
            n=n,
            decoding=decoding,
            seed=seed,
            temperature=temperature,
            top_p=top_p,
        )
        output.show_replies(group, replies, as_json, spaced=post is None and n > 1)


@app.command()
def evaluate(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Differences are from the first.")],
    data: Annotated[Path, Option(metavar="CORPUS", help=CORPUS_HELP)],
    split: Annotated[str | None, Option(metavar="test|valid", help="The pairs to measure on. [default: test]")] = None,
    limit: Annotated[int | None, Option(help="Measure on only this many, spread evenly.")] = None,
    decoding: Decoding = None,
    seed: Annotated[int, Option(help="For --decoding sample.")] = 0,
    format: Format = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Measure models beside four baselines, with intervals."""
    from rejoinder.cli import output

    rows = rejoinder.evaluate(
        models, data=data, split=split, limit=limit, decoding=decoding, seed=seed, format=format, device=device
    )
    output.show_measures(rows, as_json)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="rejoinder")
    except (RejoinderError, OSError) as error:
        from rejoinder.cli.output import printable

        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
