"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_CORPUS_HELP = "Files of conversations, a folder of them, or a folder of train, valid and test files."
DATA = Option(metavar="CORPUS", help=f"{_CORPUS_HELP} Give it once for each.")
Corpus = Annotated[list[Path], Argument(metavar="CORPUS", help=_CORPUS_HELP)]
Model = Annotated[Path, Argument(metavar="MODEL", help="A folder that train, reinforce or adapt wrote.")]
AsJson = Annotated[bool, Option("--json", help="Write one JSON object a line.")]
Force = Annotated[bool, Option("--force", help="Replace what an earlier run wrote.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where to compute.")]
Decoding = Annotated[
    str | None, Option(metavar="best|beam|greedy|sample|mmi", help="How to find replies. [default: best]")
]
Candidates = Annotated[Path | None, Option(metavar="FILE", help="Choose among these: a reply a line, or pairs.")]
MinScore = Annotated[float | None, Option(metavar="X", help="Give no reply that scores less, on a scale of 0 to 1.")]
Split = Annotated[str | None, Option(metavar="test|valid", help="The held-out pairs to use. [default: test]")]
ModelOut = Annotated[Path, Option(metavar="MODEL", help="The folder to write the model to.")]
Minutes = Annotated[float | None, Option(metavar="N", help="Time for the whole command. [default: 10]")]
Steps = Annotated[int | None, Option(metavar="N", help="Updates to make. Unlike minutes, this repeats exactly.")]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Model and training settings.")]
Mask = Annotated[bool, Option(help="Mask e-mail addresses and phone, card and account numbers.")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress.")]
Port = Annotated[int, Option(metavar="N", help="0 takes any free one.")]
Host = Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs an API key.")]
ApiKey = Annotated[str | None, Option(metavar="KEY", help="What callers must give. [default: $REJOINDER_API_KEY]")]
