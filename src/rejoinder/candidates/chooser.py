"""Posts in, approved replies out: shortlist, score, and keep those that differ."""

from collections.abc import Sequence

import numpy as np

from rejoinder.candidates.index import Index
from rejoinder.candidates.shortlist import Shortlist
from rejoinder.coherence.catalogue import coherence_scorer
from rejoinder.corpus.batches import Batch, Integers, Sequences, divide
from rejoinder.decoding.options import Options
from rejoinder.decoding.selection import Reply, probability, really_differ
from rejoinder.errors import RejoinderError
from rejoinder.functions.inventory import UNKNOWN, Inventory
from rejoinder.models.backbone import Scores
from rejoinder.models.model import Model

# The weights are in log-odds.
NEAR_POST_WEIGHT = 6.0  # times the squared likeness to a post that the file pairs the reply with
# Among many replies, a long one has more chances to seem to fit by luck. In a short list, its length is no fault.
LENGTH_WEIGHT, SHORT_LIST = 0.38, 100  # times log(candidates / SHORT_LIST) log(length / the usual length)
LONG_LIST = 3000  # in a longer one, many replies repeat a post's words by chance, so that counts for less
SAME_POST_BONUS = 20.0  # a shorter one is curated, so its own answer to this very post overrules the model
SHORTLIST_TOPIC_WEIGHT, SHORTLIST_OVERLAP_WEIGHT = 0.5, 2.0
SPARE_CANDIDATES = 14

_POSTS_AT_ONCE = 32
_TOKENS_AT_ONCE = 100_000


class Chooser:
    def __init__(self, model: Model, index: Index) -> None:
        self.model, self.index = model, index
        self.coherence = coherence_scorer(model, repeat_credit=min(LONG_LIST / len(index.texts), 1) ** 0.5)
        self.shortlist = Shortlist(index, model.codec.stems, self.coherence.topic)
        crowding = np.log(max(len(index.texts) / SHORT_LIST, 1))
        self.length_costs = (
            LENGTH_WEIGHT * crowding * np.log(np.maximum(index.replies.lengths / model.summary["reply_tokens"], 1))
        )
        labels = [given or guessed for given, guessed in zip(index.labels, self._guessed_labels(), strict=True)]
        self.inventory = Inventory.of([*model.codec.reply_functions.names, *labels])
        numbers = {label: self.inventory.number(label) for label in set(labels)}
        self.functions = np.array([numbers[label] for label in labels])

    def __call__(
        self, posts: Sequence[str], post_functions: Sequence[str | None], options: Options, function: str | None = None
    ) -> list[list[Reply]]:
        allowed, codec = self._allowed(function), self.model.codec
        tokens = codec.posts(posts)
        numbers = np.array([codec.post_functions.number(name) for name in post_functions], dtype=np.int64)
        size = min(SPARE_CANDIDATES + 2 * options.n, len(allowed))
        replies = []
        for start in range(0, len(posts), _POSTS_AT_ONCE):
            rows = np.arange(start, min(start + _POSTS_AT_ONCE, len(posts)))
            found = [self._shortlisted(tokens.select(row), allowed, size) for row in rows[:, None]]
            chosen, priors = (np.concatenate(part) for part in zip(*found, strict=True))
            owners = np.repeat(rows, size)
            unknown = np.full(len(chosen), UNKNOWN)
            batch = Batch(tokens.select(owners), self.index.replies.select(chosen), numbers[owners], unknown)
            scores = (self.coherence.score(batch) + priors).reshape(-1, size)
            replies += [self._best(*ranked, options) for ranked in zip(chosen.reshape(-1, size), scores, strict=True)]
        return replies

    def _guessed_labels(self) -> list[str | None]:
        """Where the model's pairs were mostly unlabelled, a reply may well have none of its functions."""
        inventory, replies = self.model.codec.reply_functions, self.index.replies
        if inventory.unlabelled_share > 0.5:
            return [None] * len(replies)
        parts = divide(np.arange(len(replies)), replies.lengths, _TOKENS_AT_ONCE)
        guesses = [self.model.classifier.log_probs(replies.select(rows)).argmax(axis=1) for rows in parts]
        return [inventory.names[guess] for guess in np.concatenate(guesses).tolist()]

    def _allowed(self, function: str | None) -> Integers:
        if function is None:
            return np.arange(len(self.functions))
        allowed = np.isin(self.functions, self.inventory.resolve(function)).nonzero()[0]
        if not len(allowed):
            raise RejoinderError(
                f'No candidate has the function "{function}". Add one, or label one so in a reply_function column.'
            )
        return allowed

    def _shortlisted(self, post: Sequences, allowed: Integers, size: int) -> tuple[Integers, Scores]:
        """The likeliest candidates, and what their place in the file adds to their scores."""
        likeness = self.shortlist.nearest_posts(post)
        priors = NEAR_POST_WEIGHT * likeness**2 - self.length_costs
        if len(likeness) <= LONG_LIST:
            priors += SAME_POST_BONUS * (likeness > 0.999)
        rough = priors + SHORTLIST_TOPIC_WEIGHT * self.shortlist.topic_scores(post)
        rough += SHORTLIST_OVERLAP_WEIGHT * self.shortlist.like_replies(post)
        chosen = np.sort(allowed[np.argpartition(-rough[allowed], size - 1)[:size]])
        return chosen, priors[chosen]

    def _best(self, chosen: Integers, scores: Scores, options: Options) -> list[Reply]:
        """Replies that really differ come first, and near twins only make up the number."""
        order = np.argsort(-scores, kind="stable")
        different: list[Reply] = []
        twins: list[Reply] = []
        for number, score in zip(chosen[order].tolist(), probability(scores[order]).tolist(), strict=True):
            if score < options.min_score or len(different) == options.n:
                break
            reply = Reply(self.index.texts[number], self.inventory.name(self.functions[number]), score)
            (different if all(really_differ(reply.text, other.text) for other in different) else twins).append(reply)
        return sorted([*different, *twins][: options.n], key=lambda reply: -reply.score)
