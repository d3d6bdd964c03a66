"""What `best` prefers among the tokens that the model finds plausible."""

import numpy as np

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.advisers import Topic
from rejoinder.decoding.search import Frontier
from rejoinder.decoding.voice import Voice
from rejoinder.models.backbone import Choices

TOPIC_WEIGHT = 0.5
RARITY_WEIGHT = 0.45
COMMON = 60  # a word among this many commonest tokens loses by its rarity
REPEAT_PENALTY = 1.0
EARLY_END_PENALTY = 1.3
RECITED_END_PENALTY, RECITED_LEEWAY = 5.0, 3.0  # where a draft has just the words of an example
EARLY = 0.75  # of the mean length of people's replies
TEMPERATURE = 0.6


class Guide:
    def __init__(
        self,
        voice: Voice,
        topic: Topic | None,
        posts: Sequences,
        owners: Integers,
        functions: Integers,
        opening_temperature: float,
        boldness: float,
    ) -> None:
        """Each search has a post, which `owners` names, and a function."""
        self.voice, self.fresh = voice, voice.wants_new_words(posts)[owners]
        self.examples = voice.taught.fingerprints if voice.taught else np.empty(0, dtype=np.int64)
        self.stems, self.topic, self.owners, self.boldness = voice.model.codec.stems, topic, owners, boldness
        self.in_post = self.stems.said_in(posts)
        self.queries = topic.queries(posts) if topic else np.empty(0)
        self.early, self.opening_temperature = EARLY * voice.lengths(functions), opening_temperature

    def __call__(self, frontier: Frontier, choices: Choices) -> np.ndarray:
        """Logits for the choices, (rows, k)."""
        tokens, history = choices.tokens, frontier.history
        rows, posts = np.arange(len(tokens))[:, None], self.owners[frontier.searches]
        again = self.stems.among(self.stems.said(history, rows, len(rows)), tokens, rows)
        new = self.stems.is_word[tokens] & ~again & ~self.stems.among(self.in_post, tokens, posts[:, None])
        # Ids are in order of frequency, so by Zipf's law log(id) is a token's information, up to a constant.
        bonus = RARITY_WEIGHT * np.log((1 + tokens) / COMMON)
        if self.topic:
            bonus += TOPIC_WEIGHT * np.einsum("rkd,rd->rk", self.topic.replies[tokens], self.queries[posts])
        logits = choices.log_probs + self.boldness * new * bonus - REPEAT_PENALTY * again
        logits -= EARLY_END_PENALTY * ((tokens == END) & (history.shape[1] < self.early[frontier.searches, None]))
        if self.voice.taught:
            logits -= self.boldness * RECITED_END_PENALTY * ((tokens == END) & self._reciting(frontier)[:, None])
        return logits / (TEMPERATURE if history.size else self.opening_temperature)

    def leeway(self, frontier: Frontier) -> np.ndarray | float:
        """A model that has just said an example expects little but the end, so it gets more to choose from."""
        return self.boldness * RECITED_LEEWAY * self._reciting(frontier) if self.voice.taught else 0.0

    def _reciting(self, frontier: Frontier) -> np.ndarray:
        said = self.voice.model.codec.fingerprints.of_rows(frontier.history)
        return self.fresh[frontier.searches] & np.isin(said, self.examples)
