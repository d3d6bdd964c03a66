"""What `best` prefers among the tokens that the model finds plausible."""

import numpy as np

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.advisers import Topic
from rejoinder.decoding.search import Frontier
from rejoinder.decoding.voice import Voice
from rejoinder.models.backbone import Floats

TOPIC_WEIGHT = 0.5
RARITY_WEIGHT = 0.45
COMMON = 60  # a word among this many commonest tokens loses by its rarity
REPEAT_PENALTY = 1.0
EARLY_END_PENALTY = 1.3
RECITED_END_PENALTY, RECITED_LEEWAY = 5.0, 3.0  # where a draft has just the words of an example
EARLY = 0.75  # of the mean length of people's replies
PULL_LEEWAY = 3.0


class Guide:
    def __init__(
        self,
        voice: Voice,
        topic: Topic | None,
        posts: Sequences,
        owners: Integers,
        functions: Integers,
        temperatures: list[float],
        clear_enough: float,
    ) -> None:
        """Each search has a post, which `owners` names, and a function."""
        self.voice, self.fresh = voice, voice.wants_new_words(posts)[owners]
        self.examples = voice.taught.fingerprints if voice.taught else np.empty(0, dtype=np.int64)
        self.stems, self.topic, self.owners = voice.model.codec.stems, topic, owners
        self.openness, self.boldness = voice.openness, voice.boldness
        self.functions, self.pull, self.clear_enough = functions, voice.pull, clear_enough
        self.in_post = self.stems.said_in(posts)
        self.queries = topic.queries(posts) if topic else np.empty(0)
        self.early, self.temperatures = EARLY * voice.lengths(functions), temperatures

    def __call__(self, frontier: Frontier, rows: Integers, tokens: Integers, log_probs: Floats) -> np.ndarray:
        """Logits for these tokens, each of which may follow its row of the frontier."""
        history, searches = frontier.history, frontier.searches[rows]
        posts, ends = self.owners[searches], tokens == END
        again = self.stems.among(self.stems.said(history, np.arange(len(history))[:, None], len(history)), tokens, rows)
        new = self.stems.is_word[tokens] & ~again & ~self.stems.among(self.in_post, tokens, posts)
        # Ids are in order of frequency, so by Zipf's law log(id) is a token's information, up to a constant.
        bonus = RARITY_WEIGHT * np.log((1 + tokens) / COMMON)
        if self.topic:
            bonus += TOPIC_WEIGHT * np.einsum("td,td->t", self.topic.replies[tokens], self.queries[posts])
        logits = log_probs + self.boldness * new * bonus - REPEAT_PENALTY * again
        logits -= EARLY_END_PENALTY * (ends & (history.shape[1] < self.early[searches]))
        if self.voice.taught:
            logits -= self.openness * RECITED_END_PENALTY * (ends & self._reciting(frontier)[rows])
        if self.pull:
            logits += self.pull * self._clarities(np.column_stack([history[rows], tokens]), self.functions[searches])
        return logits / self.temperatures[bool(history.size)]

    def _clarities(self, texts: Integers, functions: Integers) -> np.ndarray:
        """log P(function | the reply so far), up to what is clear enough."""
        replies = Sequences(texts.astype(np.int32).ravel(), np.arange(len(texts) + 1) * texts.shape[1])
        return np.minimum(self.voice.clarity(replies, functions), np.log(self.clear_enough))

    def leeway(self, frontier: Frontier) -> np.ndarray | float:
        """A model that has just said an example expects little but the end, so it gets more to choose from.

        So does a draft that is pulled towards a function.
        """
        if self.voice.taught:
            return self.openness * RECITED_LEEWAY * self._reciting(frontier)
        return PULL_LEEWAY if self.pull else 0.0

    def _reciting(self, frontier: Frontier) -> np.ndarray:
        said = self.voice.model.codec.fingerprints.of_rows(frontier.history)
        return self.fresh[frontier.searches] & np.isin(said, self.examples)
