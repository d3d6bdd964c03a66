"""From a corpus to numbered pairs. It is done once: a resumed run and the other ranks are handed the result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from rejoinder.corpus.batches import Batch, Integers, in_parts, spread, spread_rows
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.splits import Corpus
from rejoinder.functions.inventory import Inventory
from rejoinder.functions.knowledge import SIDES, Knowledge
from rejoinder.functions.tasks import Task
from rejoinder.models.kinds import Kind
from rejoinder.models.model import Codec, Model
from rejoinder.progress import Reporter
from rejoinder.settings import Settings
from rejoinder.training.journal import Journal
from rejoinder.training.labelling import Labelling, pairs_at, rows_to_label

_PAIRS_FOR_THE_TOKENIZER = 400_000
_CHARACTERS_FOR_THE_TOKENIZER = 100_000_000
_CHARACTERS_OF_A_TEXT = 2000


class Preparation:
    def __init__(self, corpus: Corpus, seconds: float, seed: int, journal: Journal, reporter: Reporter) -> None:
        self.corpus, self.seconds, self.journal, self.reporter = corpus, seconds, journal, reporter
        self.generator = np.random.default_rng(seed)
        self.rows = rows_to_label(len(corpus.train), seconds, self.generator)
        self.labelled: Integers | None = self.rows if len(self.rows) < len(corpus.train) else None

    def for_new_model(
        self, kind: Kind, settings: Settings, functions: bool, device: torch.device
    ) -> tuple[Codec, Batch, Knowledge, dict[str, int]]:
        """Also count the turns that were cut."""
        tokens = self.journal.once("tokens", lambda: self._tokens(kind, settings, device))
        tokenizer = kind.saved_tokenizer(tokens["tokenizer"], settings, device)
        codec, cut = Codec(tokenizer, Inventory({}), Inventory({}), settings.text), tokens["cut"]
        train = Batch.plain(tokens["posts"], tokens["replies"])
        self.reporter.note(
            f"{len(train):,} training pairs, {len(tokenizer):,} tokens in the vocabulary. Cut to the model's window: "
            f"{cut['posts']:,} posts and {cut['replies']:,} replies."
        )
        labels = self.journal.once("labels", lambda: self._labels(codec, train, settings, functions))
        posts, replies = (Inventory(*inventory) for inventory in labels["inventories"])
        knowledge = replace(labels["knowledge"], tasks=[Task(*task) for task in labels["knowledge"].tasks])
        train = Batch(train.posts, train.replies, *labels["numbers"])
        return replace(codec, post_functions=posts, reply_functions=replies), train, knowledge, cut

    def for_trained_model(self, model: Model) -> Batch:
        """Labelled as the model's own pairs were."""

        def numbered() -> Batch:
            train, done = _as_they_are(model.codec).batch(self.corpus.train)[0], 0
            for part in in_parts(pairs_at(self.corpus.train, self.rows)):
                rows, labelled = self.rows[done : (done := done + len(part))], model.labelled(part, *SIDES)
                train.post_functions[rows] = model.codec.post_functions.numbers([p.post_function for p in labelled])
                train.reply_functions[rows] = model.codec.reply_functions.numbers([p.reply_function for p in labelled])
            return train

        return self.journal.once("tokens", numbered)

    def held_out(self, model: Model) -> Batch:
        if not self.corpus.valid:  # as in a log of set questions and answers
            self.reporter.note(
                "Every pair that was held out repeats a training pair, so training pairs stand in for validation. "
                "Its perplexity says nothing about new posts."
            )
        pairs = spread(self.corpus.valid or self.corpus.train, model.settings.training.validation_pairs)
        return model.codec.batch(model.labelled(pairs, *SIDES))[0]

    def _tokens(self, kind: Kind, settings: Settings, device: torch.device) -> dict[str, Any]:
        tokenizer = kind.new_tokenizer(_sample_texts(self.corpus.train), settings, device)
        codec = Codec(tokenizer, Inventory({}), Inventory({}), settings.text)
        train, cut = _as_they_are(codec).batch(self.corpus.train)
        return {"tokenizer": tokenizer.to_json(), "posts": train.posts, "replies": train.replies, "cut": cut}

    def _labels(self, codec: Codec, train: Batch, settings: Settings, functions: bool) -> dict[str, Any]:
        labelling = Labelling(codec, self.rows, self.seconds, self.generator, self.reporter)
        codec, train, knowledge = labelling(self.corpus.train, train, settings.meta.tasks, functions)
        return {
            "inventories": [(codec.inventory(side).counts, codec.inventory(side).unlabelled) for side in SIDES],
            "numbers": [train.post_functions, train.reply_functions],
            "knowledge": knowledge,
        }


def _sample_texts(pairs: Sequence[Pair]) -> list[str]:
    """Each text once: a conversation's turn is both a reply and the next post."""
    usual = np.mean([len(text) for pair in spread(pairs, 100) for text in _starts(pair)])
    count = min(_PAIRS_FOR_THE_TOKENIZER, int(_CHARACTERS_FOR_THE_TOKENIZER / (2 * usual)))
    return list(
        dict.fromkeys(text for pair in pairs_at(pairs, spread_rows(len(pairs), count)) for text in _starts(pair))
    )


def _starts(pair: Pair) -> tuple[str, str]:
    """One huge text must not fill the tokenizer's sample."""
    return pair.post[:_CHARACTERS_OF_A_TEXT], pair.reply[:_CHARACTERS_OF_A_TEXT]


def _as_they_are(codec: Codec) -> Codec:
    """A corpus was masked when it was read."""
    return replace(codec, text=replace(codec.text, mask=False))
