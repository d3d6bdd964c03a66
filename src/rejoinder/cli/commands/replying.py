"""`reply` and `score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rejoinder
from rejoinder.cli import output
from rejoinder.cli.options import AsJson, Candidates, Decoding, Device, MinScore
from rejoinder.cli.reading import reads_files
from rejoinder.corpus.reading import Reading
from rejoinder.decoding.options import Options
from rejoinder.settings import SCORERS


@reads_files
def reply(
    model: Annotated[Path, Argument(metavar="MODEL", help="A folder that train, reinforce, adapt or export wrote.")],
    post: Annotated[
        str | None, Argument(metavar="POST", help="In quotes. Without it, posts are read as you type.")
    ] = None,
    input: Annotated[Path | None, Option(metavar="FILE", help="A post a line, or a file of pairs.")] = None,
    function: Annotated[
        str | None, Option(metavar="F", help="What the replies do, such as question. [default: what suits the post]")
    ] = None,
    post_function: Annotated[
        str | None, Option(metavar="F", help="The post's function. [default: the labeller's]")
    ] = None,
    n: Annotated[int, Option("-n", metavar="N", help="Replies for each post, up to 64.")] = 1,
    decoding: Decoding = None,
    temperature: Annotated[float | None, Option(metavar="T", help="Sample; below 1 is safer, above 1 bolder.")] = None,
    top_p: Annotated[
        float | None, Option(metavar="P", help="Sample from the likeliest tokens that hold this share.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Makes sampling repeatable.")] = None,
    candidates: Candidates = None,
    min_score: MinScore = None,
    device: Device = "auto",
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Reply to a post, to a file of posts, or at a prompt."""
    Options.checked(n, decoding, seed, temperature, top_p, min_score, candidates is not None)  # loading takes seconds

    from rejoinder.cli import posts

    groups = posts.gather(post, input, reading)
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
        if min_score is not None and [] in replies and not as_json and posts.are_typed(post, input):
            output.remark(f"No reply scores {min_score:g} or more. Without --min-score, --json shows the scores.")


@reads_files
def score(
    pairs: Annotated[list[Path], Argument(metavar="PAIRS", help="Files or folders of pairs or conversations.")],
    model: Annotated[Path | None, Option("--model", metavar="MODEL", help="The model whose scorers to use.")] = None,
    scorer: Annotated[
        str | None,
        Option(metavar="NAME", help=f"One of {', '.join(SCORERS)}. [default: coherence with --model, else relevance]"),
    ] = None,
    encoder: Annotated[str | None, Option(metavar="NAME", help="Another sentence encoder, or its folder.")] = None,
    language_model: Annotated[str | None, Option(metavar="NAME", help="Another language model, or its folder.")] = None,
    device: Device = "auto",
    as_json: AsJson = False,
    *,
    reading: Reading,
) -> None:
    """Say how well each reply fits its post."""
    from rejoinder.corpus.readers import read_rows

    rows = read_rows(pairs, reading)[0]
    scores = rejoinder.score(
        rows, model=model, scorer=scorer, encoder=encoder, language_model=language_model, device=device
    )
    output.show_scores(rows, scores, as_json)
