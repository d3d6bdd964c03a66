"""What `best` prefers among the tokens that the model finds plausible."""

import numpy as np

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.advisers import Topic
from rejoinder.decoding.search import Frontier
from rejoinder.decoding.strategies import PLAUSIBLE_GAP
from rejoinder.decoding.voice import Voice
from rejoinder.models.backbone import Choices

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
            logits -= self.openness * RECITED_END_PENALTY * ((tokens == END) & self._reciting(frontier)[:, None])
        if self.pull:
            logits += self.pull * self._clarities(frontier, choices)
        return logits / self.temperatures[bool(history.size)]

    def _clarities(self, frontier: Frontier, choices: Choices) -> np.ndarray:
        """log P(function | the reply so far and each plausible token), up to what is clear enough."""
        rows, columns = (choices.log_probs > choices.log_probs[:, :1] - PLAUSIBLE_GAP - PULL_LEEWAY).nonzero()
        texts = np.column_stack([frontier.history[rows], choices.tokens[rows, columns]]).astype(np.int32)
        replies = Sequences(texts.ravel(), np.arange(len(texts) + 1) * texts.shape[1])
        clarities = np.full(choices.tokens.shape, -np.inf)
        clarities[rows, columns] = self.voice.clarity(replies, self.functions[frontier.searches[rows]])
        return np.minimum(clarities, np.log(self.clear_enough))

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
