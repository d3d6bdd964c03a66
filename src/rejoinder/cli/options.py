"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

CORPUS_HELP = "Files of conversations, a folder of them, or a folder of train, valid and test files."
DATA_HELP = f"{CORPUS_HELP} Give it once for each."
AsJson = Annotated[bool, Option("--json", help="Write one JSON object a line.")]
Force = Annotated[bool, Option("--force", help="Replace what an earlier run wrote.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where to compute.")]
Decoding = Annotated[
    str | None, Option(metavar="best|beam|greedy|sample|mmi", help="How to find replies. [default: best]")
]
Candidates = Annotated[Path | None, Option(metavar="FILE", help="Choose among these: a reply a line, or pairs.")]
ModelOut = Annotated[Path, Option(metavar="MODEL", help="The folder to write the model to.")]
Minutes = Annotated[float | None, Option(help="Time for the whole command. [default: 10]")]
Steps = Annotated[int | None, Option(help="Updates to make. Unlike minutes, this repeats exactly.")]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Model and training settings.")]
Mask = Annotated[bool, Option(help="Mask e-mail addresses and phone, card and account numbers.")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress.")]
