"""What differs between replying with the functions of training and with one that was taught."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.adaptation import Adaptation
from rejoinder.models.backbone import Decoder, Floats, Scores
from rejoinder.models.model import Model

# Where people's replies are more predictable than open talk, as set answers are, an unlikely word is a mistake.
OPEN_TALK_LOSS, LEAST_OPENNESS = 3.0, 0.125


class Voice(NamedTuple):
    model: Model
    decoder: Decoder
    functions: Integers  # those that its replies may have, by the model's numbers
    steered: bool
    taught: Adaptation | None = None

    @property
    def openness(self) -> float:
        return min(max(self.model.token_loss / OPEN_TALK_LOSS, LEAST_OPENNESS), 1.0)

    @property
    def boldness(self) -> float:
        return self.openness * self.model.settings.decoding.boldness

    @property
    def pull(self) -> float:
        """There is none for a taught function, whose detector misjudges a reply that has only begun."""
        return self.model.settings.decoding.pull if self.steered and not self.taught else 0.0

    def name(self, function: int) -> str | None:
        return self.taught.name if self.taught else self.model.codec.reply_functions.name(function)

    def lengths(self, functions: Integers) -> Scores:
        """Mean tokens in people's replies with each of these functions."""
        if self.taught:
            return np.full(len(functions), self.taught.length)
        return np.array(self.model.knowledge.lengths)[functions]

    def wants_new_words(self, posts: Sequences) -> NDArray[np.bool_]:
        """Replies may repeat an example as often as the examples repeat each other. A post's hash decides."""
        share = self.taught.repeated_share if self.taught else 1.0
        return np.array([zlib.crc32(tokens.tobytes()) >= share * 2**32 for tokens in posts])

    def clarity(self, replies: Sequences, functions: Integers) -> Floats:
        """log P(function | reply), for the function that each reply was written with."""
        model = self.model
        if self.taught:
            return model.clarity(self.taught, replies)
        log_probs = model.knowledge.classifiers["reply"].log_probs(model.codec.features, replies)
        return np.where(functions == UNKNOWN, 0, log_probs[np.arange(len(replies)), functions])


def taught_voice(model: Model, adaptation: Adaptation, decoder: Decoder) -> Voice:
    """A function that is new to the model is written in the unknown one's place."""
    return Voice(model, decoder, np.array([model.codec.reply_functions.number(adaptation.name)]), True, adaptation)


def voices(model: Model, function: str | None) -> list[Voice]:
    """A taught function speaks only when it is asked for, so teaching one changes no other reply."""
    trained = model.codec.reply_functions
    if function is None:
        return [Voice(model, model.backbone, np.array(trained.candidates()), False)]
    model.functions.resolve(function)
    taught = [taught_voice(model, found, model.adapted(found.name)) for found in model.taught_as(function)]
    return taught or [Voice(model, model.backbone, np.array(trained.resolve(function)), True)]
