"""The commands. Each is a thin layer over the verb of the same name, and imports only when it runs."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import rejoinder
from rejoinder.errors import RejoinderError
from rejoinder.settings import REWARDS, SCORERS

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
Force = Annotated[bool, Option("--force", help="Replace what an earlier run wrote.")]
Format = Annotated[str | None, Option(metavar="jsonl|csv|tsv", help="The files' format, if their names do not say.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where to compute.")]
Decoding = Annotated[
    str | None, Option(metavar="best|beam|greedy|sample|mmi", help="How to find replies. [default: best]")
]
Candidates = Annotated[Path | None, Option(metavar="FILE", help="Choose among these: a reply a line, or pairs.")]
ModelOut = Annotated[Path, Option(metavar="MODEL", help="The folder to write the model to.")]
Minutes = Annotated[float | None, Option(help="Time for the whole command. [default: 10]")]
Steps = Annotated[int | None, Option(help="Updates to make. Unlike minutes, this repeats exactly.")]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Model and training settings.")]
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
def label(
    file: Annotated[Path, Argument(metavar="FILE", help="A text a line, or a file of pairs.")],
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the labelled rows as .jsonl, .csv or .tsv.")] = None,
    builtin: Annotated[bool, Option("--builtin", help="Ignore the labels that the pairs carry.")] = False,
    format: Format = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Give each text its sentence function, and count them."""
    from rejoinder.cli import functions

    labels = rejoinder.label(file, out=out, builtin=builtin, format=format, force=force)
    functions.show_labels(labels, as_json, written=out is not None)


@app.command()
def train(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help=CORPUS_HELP)],
    out: ModelOut,
    minutes: Minutes = None,
    steps: Steps = None,
    seed: Annotated[int, Option(help="Sets the first weights and the order of the pairs.")] = 0,
    functions: Annotated[str, Option(metavar="auto|none", help="auto labels what has no label.")] = "auto",
    backbone: Annotated[
        str, Option(metavar="lstm|NAME", help="A pretrained language model's name or folder suits a small corpus.")
    ] = "lstm",
    method: Annotated[str, Option(metavar="mle|maml|sml", help="Likelihood alone, or then meta-learning.")] = "mle",
    reward: Annotated[
        str,
        Option(metavar="auto|none|NAME", help="auto adds scorers; none is likelihood alone; a NAME also reinforces."),
    ] = "auto",
    config: Config = None,
    format: Format = None,
    device: Device = "auto",
    force: Force = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
) -> None:
    """Train a reply model."""
    started = _process_start()

    from rejoinder.cli import output

    bot = rejoinder.train(
        corpus,
        out=out,
        minutes=minutes,
        steps=steps,
        seed=seed,
        functions=functions,
        backbone=backbone,
        method=method,
        reward=reward,
        config=config,
        format=format,
        device=device,
        force=force,
        quiet=quiet,
        started=started,
    )
    output.show_trained(bot, as_json)


@app.command()
def reinforce(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that train wrote.")],
    corpus: Annotated[Path, Argument(metavar="CORPUS", help=CORPUS_HELP)],
    out: ModelOut,
    minutes: Minutes = None,
    steps: Steps = None,
    reward: Annotated[
        str, Option(metavar="NAME", help=f"One of {', '.join(REWARDS)}; several joined by +; or none, as a control.")
    ] = "coherence",
    seed: Annotated[int, Option(help="Sets the order of the pairs and the drawn replies.")] = 0,
    config: Config = None,
    format: Format = None,
    device: Device = "auto",
    force: Force = False,
    quiet: Quiet = False,
    as_json: AsJson = False,
) -> None:
    """Train a model further, on a reward for fitting the post."""
    started = _process_start()

    from rejoinder.cli import output

    bot = rejoinder.reinforce(
        model,
        corpus,
        out=out,
        minutes=minutes,
        steps=steps,
        reward=reward,
        seed=seed,
        config=config,
        format=format,
        device=device,
        force=force,
        quiet=quiet,
        started=started,
    )
    output.show_trained(bot, as_json)


@app.command()
def adapt(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that train, reinforce or adapt wrote.")],
    examples: Annotated[Path, Argument(metavar="EXAMPLES", help="A file of pairs whose replies have the function.")],
    function: Annotated[str, Option(metavar="NAME", help="What to call it.")],
    out: ModelOut,
    data: Annotated[Path | None, Option(metavar="CORPUS", help="Lends more posts to try the function on.")] = None,
    steps: Annotated[int | None, Option(help="Updates to make. [default: as many as it needs]")] = None,
    seed: Annotated[int, Option(help="Sets the replies that the examples are told from.")] = 0,
    config: Config = None,
    format: Format = None,
    device: Device = "auto",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Teach a model a new or rare function from a few examples."""
    from rejoinder.cli import functions

    bot = rejoinder.adapt(
        model,
        examples,
        function=function,
        out=out,
        data=data,
        steps=steps,
        seed=seed,
        config=config,
        format=format,
        device=device,
        force=force,
    )
    functions.show_taught(bot, function, as_json)


@app.command()
def reply(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that train wrote.")],
    post: Annotated[str | None, Argument(metavar="[POST]", help="Without it, posts are read as you type.")] = None,
    input: Annotated[Path | None, Option(metavar="FILE", help="A post a line, or a file of pairs.")] = None,
    function: Annotated[str | None, Option(help="The replies' function. [default: those that suit the post]")] = None,
    post_function: Annotated[str | None, Option(help="The post's function. [default: the labeller's]")] = None,
    n: Annotated[int, Option("-n", help="Replies for each post, up to 64.")] = 1,
    decoding: Decoding = None,
    temperature: Annotated[float | None, Option(help="Sample; below 1 is safer, above 1 bolder.")] = None,
    top_p: Annotated[float | None, Option(help="Sample from the likeliest tokens that hold this share.")] = None,
    seed: Annotated[int | None, Option(help="Makes sampling repeatable.")] = None,
    candidates: Candidates = None,
    min_score: Annotated[float | None, Option(help="Give no reply that scores less, on a scale of 0 to 1.")] = None,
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
            candidates=candidates,
            min_score=min_score,
        )
        output.show_replies(group, replies, as_json, spaced=post is None and n > 1)


@app.command()
def score(
    pairs: Annotated[Path, Argument(metavar="PAIRS", help="A JSON Lines, CSV or TSV file of pairs.")],
    model: Annotated[Path | None, Option("--model", metavar="MODEL", help="The model whose scorers to use.")] = None,
    scorer: Annotated[
        str | None,
        Option(metavar="NAME", help=f"One of {', '.join(SCORERS)}. [default: coherence with --model, else relevance]"),
    ] = None,
    encoder: Annotated[str | None, Option(metavar="NAME", help="Another sentence encoder, or its folder.")] = None,
    language_model: Annotated[str | None, Option(metavar="NAME", help="Another language model, or its folder.")] = None,
    format: Format = None,
    device: Device = "auto",
    as_json: AsJson = False,
) -> None:
    """Say how well each reply fits its post."""
    from rejoinder.cli import output
    from rejoinder.corpus.readers import read_rows

    rows = read_rows(pairs, format)
    scores = rejoinder.score(
        rows, model=model, scorer=scorer, encoder=encoder, language_model=language_model, device=device
    )
    output.show_scores(rows, scores, as_json)


@app.command()
def evaluate(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Differences are from the first.")],
    data: Annotated[Path, Option(metavar="CORPUS", help=CORPUS_HELP)],
    split: Annotated[str | None, Option(metavar="test|valid", help="The pairs to measure on. [default: test]")] = None,
    limit: Annotated[int | None, Option(help="Measure on only this many, spread evenly.")] = None,
    decoding: Decoding = None,
    seed: Annotated[int, Option(help="For --decoding sample.")] = 0,
    candidates: Candidates = None,
    hits: Annotated[bool, Option(help="Hit rates, from ten replies to each of 1,000 training posts.")] = True,
    steering: Annotated[bool, Option(help="Function accuracy, from asking 200 posts for each function.")] = True,
    heat_map: Annotated[Path | None, Option(metavar="FILE.png", help="Draw the first model's task attention.")] = None,
    judge: Annotated[bool, Option("--judge", help="Add lift and fluency. Slow; needs the extra 'pretrained'.")] = False,
    judge_model: Annotated[str | None, Option(metavar="NAME", help="Judge with this hub model or folder.")] = None,
    format: Format = None,
    device: Device = "auto",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Measure models beside four baselines, with intervals."""
    from rejoinder.cli import output

    rows = rejoinder.evaluate(
        models,
        data=data,
        split=split,
        limit=limit,
        decoding=decoding,
        seed=seed,
        candidates=candidates,
        hits=hits,
        steering=steering,
        heat_map=heat_map,
        judge=judge_model or judge,
        format=format,
        device=device,
        force=force,
    )
    output.show_measures(rows, as_json)


def _process_start() -> float:
    """Start-up counts against --minutes too."""
    return time.monotonic() - time.process_time()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="rejoinder")
    except (RejoinderError, OSError) as error:
        from rejoinder.cli.output import printable

        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
