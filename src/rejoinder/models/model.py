"""A backbone together with what turns text into its inputs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rejoinder.corpus.batches import Batch, Sequences, in_parts
from rejoinder.corpus.masking import masked
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.stems import Stems
from rejoinder.corpus.tokenizer import END, LONGEST_TOKEN, Tokenizer
from rejoinder.functions.features import Features
from rejoinder.functions.fingerprints import Fingerprints
from rejoinder.functions.inventory import UNKNOWN, Inventory
from rejoinder.functions.knowledge import Knowledge, Side
from rejoinder.functions.labeller import functions_of
from rejoinder.models.adaptation import Adaptation, changed
from rejoinder.models.backbone import Backbone, Floats, Sizes
from rejoinder.settings import Settings, TextSettings

if TYPE_CHECKING:
    from torch import Tensor

HOW_TO_ADD = "To add scorers: rejoinder reinforce MODEL CORPUS --out NEW"

_SURE_OF_POST = math.log(0.8)


@dataclass(frozen=True)
class Codec:
    """Text and function names to numbers, within the model's windows."""

    tokenizer: Tokenizer
    post_functions: Inventory
    reply_functions: Inventory
    text: TextSettings

    @property
    def sizes(self) -> Sizes:
        return Sizes(len(self.tokenizer), len(self.post_functions), len(self.reply_functions))

    @cached_property
    def stems(self) -> Stems:
        return Stems(self.tokenizer.texts)

    @cached_property
    def features(self) -> Features:
        return Features(self.tokenizer.texts)

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.tokenizer.texts)

    def inventory(self, side: Side) -> Inventory:
        return self.post_functions if side == "post" else self.reply_functions

    def pairs(self, batch: Batch) -> list[Pair]:
        """Back to text."""
        columns = (
            (self.tokenizer.decode(tokens.tolist()).strip() for tokens in batch.posts),
            (self.tokenizer.decode(tokens.tolist()).strip() for tokens in batch.replies),
            map(self.post_functions.name, batch.post_functions),
            map(self.reply_functions.name, batch.reply_functions),
        )
        return [Pair(*fields) for fields in zip(*columns, strict=True)]

    def posts(self, texts: Sequence[str]) -> Sequences:
        """A post keeps its end. An empty one is read as END alone."""
        return Sequences.join([self._posts(part)[0] for part in in_parts(texts)])

    def replies(self, texts: Sequence[str], whole: bool = False) -> Sequences:
        """A reply keeps its start, and has no END if it was cut."""
        return Sequences.join([self._replies(part, whole) for part in in_parts(texts)])

    def batch(self, pairs: Sequence[Pair], whole_replies: bool = False) -> tuple[Batch, dict[str, int]]:
        """Also count the turns that were cut."""
        batches, cut = [], {"posts": 0, "replies": 0}
        for part in in_parts(pairs):
            posts, cut_posts = self._posts([pair.post for pair in part])
            replies = self._replies([pair.reply for pair in part], whole_replies)
            functions = (
                self.post_functions.numbers([pair.post_function for pair in part]),
                self.reply_functions.numbers([pair.reply_function for pair in part]),
            )
            batches.append(Batch(posts, replies, *functions))
            cut["posts"] += cut_posts
            cut["replies"] += int((replies.tokens[replies.lasts] != END).sum())
        return Batch.join(batches), cut

    def _posts(self, texts: Sequence[str]) -> tuple[Sequences, int]:
        window = self.text.post_window
        found = self._encode([text[-(window + 1) * LONGEST_TOKEN :] for text in texts])
        return Sequences.of([tokens[-window:] or [END] for tokens in found]), sum(len(ids) > window for ids in found)

    def _replies(self, texts: Sequence[str], whole: bool) -> Sequences:
        window = None if whole else self.text.reply_window
        reach = None if whole else (self.text.reply_window + 1) * LONGEST_TOKEN
        return Sequences.of([[*tokens, END][:window] for tokens in self._encode([text[:reach] for text in texts])])

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        distinct = dict.fromkeys(texts)  # a post often has many replies
        found = dict(
            zip(distinct, self.tokenizer.encode(map(masked, distinct) if self.text.mask else distinct), strict=True)
        )
        return [found[text] for text in texts]


@dataclass(frozen=True)
class Model:
    codec: Codec
    backbone: Backbone
    knowledge: Knowledge
    settings: Settings
    summary: dict[str, Any] = field(default_factory=dict)  # counts and measures of its training, for the card
    log: list[dict[str, Any]] = field(default_factory=list)
    scorers: dict[str, dict[str, Tensor]] = field(default_factory=dict)  # the weights of those learned with it
    structure: dict[str, Tensor] = field(default_factory=dict)  # SML's attention and gate
    adaptations: dict[str, Adaptation] = field(default_factory=dict)  # by name

    @property
    def token_loss(self) -> float:
        """Nats for a token of people's held-out replies."""
        return math.log(self.summary["valid_perplexity"])

    @property
    def relies_on(self) -> list[str]:
        """What it is built on, and the pretrained models that have rewarded it."""
        return [self.backbone.origin.name, *filter(None, self.summary.get("rewarded_by", "").split(", "))]

    @cached_property
    def taught(self) -> Inventory:
        return Inventory({name: adaptation.report.get("examples", 0) for name, adaptation in self.adaptations.items()})

    @cached_property
    def functions(self) -> Inventory:
        """All that a reply can be asked to have. Those of training keep their numbers."""
        trained = self.codec.reply_functions
        return Inventory(
            trained.counts | {name: n for name, n in self.taught.counts.items() if not trained.number(name)}
        )

    def taught_as(self, function: str) -> list[Adaptation]:
        """What answers to this name: a taught function, or those of a family that has no trained member."""
        if number := self.taught.number(function):
            return [self.adaptations[self.taught.names[number - 1]]]
        members = [] if self.codec.reply_functions.members(function) else self.taught.members(function)
        return [self.adaptations[self.taught.names[number - 1]] for number in members]

    @cached_property
    def _adapted(self) -> dict[str, Backbone]:
        return {}

    def adapted(self, name: str) -> Backbone:
        if name not in self._adapted:
            self._adapted[name] = self._changed(self.adaptations[name].changes)
        return self._adapted[name]

    def _changed(self, changes: Mapping[str, Tensor]) -> Backbone:
        return changed(self.backbone, changes)

    def in_pytorch(self) -> Model:
        """The same model in a form that can be trained."""
        return self

    def clarity(self, taught: Adaptation, replies: Sequences) -> Floats:
        """log P(the taught function | reply)."""
        classifier = taught.detector or self.knowledge.classifiers["reply"]
        column = 1 if taught.detector else self.codec.reply_functions.number(taught.name)
        return classifier.log_probs(self.codec.features, replies)[:, column]

    def label(self, texts: Sequence[str], side: Side) -> list[str | None]:
        """As the training pairs were labelled."""
        labeller, codec = self.knowledge.labellers[side], self.codec
        if labeller == "rules":
            return functions_of(texts)
        if labeller == "none" or not texts:
            return [None] * len(texts)
        tokens = codec.posts(texts) if side == "post" else codec.replies(texts)
        log_probs = self.knowledge.classifiers[side].log_probs(codec.features, tokens)
        # The model also knows an unknown post function, which misleads it less than a wrong one.
        sure = log_probs.max(axis=1) > (_SURE_OF_POST if side == "post" else -math.inf)
        return list(map(codec.inventory(side).name, (log_probs.argmax(axis=1) * sure).tolist()))

    def labelled(self, pairs: Sequence[Pair], *sides: Side) -> list[Pair]:
        """With a label on these sides wherever there is none that the model knows."""
        pairs = list(pairs)
        for side in sides:
            field, inventory = f"{side}_function", self.codec.inventory(side)
            rows = (inventory.numbers([getattr(pair, field) for pair in pairs]) == UNKNOWN).nonzero()[0].tolist()
            for row, label in zip(rows, self.label([getattr(pairs[row], side) for row in rows], side), strict=True):
                pairs[row] = pairs[row]._replace(**{field: label})
        return pairs
