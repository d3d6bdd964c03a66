"""Saying, before a run starts, that another would serve better."""

import shlex
from pathlib import Path

from rejoinder.corpus.batches import spread
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.splits import Corpus
from rejoinder.extras import has_extra, install_command
from rejoinder.models.kinds import Kind


def small_corpus_warning(kind: Kind, corpus: Corpus, out: str, reading: Reading) -> str | None:
    base = kind.better_base([pair.reply for pair in spread(corpus.train, 200)], len(corpus.train))
    if base is None:
        return None
    command = ["rejoinder", "train", *corpus.sources, "--out", f"{Path(out)}-pretrained", "--backbone", base]
    command += [f"--{name.replace('_', '-')}={value}" for name, value in reading.items() if value is not None]
    command += ["--no-mask"] if corpus.masked is None else []
    install = "" if has_extra("pretrained") else f"{install_command('pretrained')} && "
    return (
        f"Warning: {len(corpus.train):,} pairs are too few for the LSTM to learn a language from. Unless they are "
        "set answers that come again and again, its replies will be poor. Training goes on, but a pretrained model "
        f"should do far better:\n  {install}{shlex.join(command)}"
    )
