"""Posts in, approved replies out: shortlist, score, and keep those that differ."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from rejoinder.candidates.index import Index
from rejoinder.candidates.shortlist import Shortlist
from rejoinder.coherence.catalogue import coherence_scorer
from rejoinder.corpus.batches import Batch, Integers, Sequences
from rejoinder.decoding.options import Options
from rejoinder.decoding.selection import Reply, probability, really_differ
from rejoinder.errors import RejoinderError
from rejoinder.functions.inventory import UNKNOWN, Inventory
from rejoinder.models.backbone import Scores
from rejoinder.models.model import Model
from rejoinder.models.parallel import in_batches

# The weights are in log-odds.
NEAR_POST_WEIGHT = 6.0  # times the squared likeness to a post that the file pairs the reply with
# Among many replies, a long one has more chances to seem to fit by luck. In a short list, its length is no fault.
LENGTH_WEIGHT, SHORT_LIST = 0.38, 100  # times log(candidates / SHORT_LIST) log(length / the usual length)
LONG_LIST = 3000  # in a longer one, many replies repeat a post's words by chance, so that counts for less
SAME_POST_BONUS = 20.0  # a shorter one is curated, so its own answer to this very post overrules the model
SHORTLIST_TOPIC_WEIGHT, SHORTLIST_OVERLAP_WEIGHT = 0.5, 2.0
SPARE_CANDIDATES = 14
DETECTED = 0.08  # by a taught function's strict detector, the chance past which a candidate is taken to have it

_POSTS_AT_ONCE = 32


class Chooser:
    def __init__(self, model: Model, index: Index) -> None:
        self.model, self.index = model, index
        self.coherence = coherence_scorer(model, repeat_credit=min(LONG_LIST / len(index.texts), 1) ** 0.5)
        self.shortlist = Shortlist(index, model.codec.stems, self.coherence.topic)
        crowding = np.log(max(len(index.texts) / SHORT_LIST, 1))
        self.length_costs = (
            LENGTH_WEIGHT * crowding * np.log(np.maximum(index.replies.lengths / model.summary["reply_tokens"], 1))
        )
        self.inventory = Inventory.of([*model.functions.names, *filter(None, index.labels)])
        self.given = self.inventory.numbers(index.labels)
        self.detected: dict[str, np.ndarray] = {}  # for a taught function, whether each unlabelled candidate has it

    def __call__(
        self, posts: Sequence[str], post_functions: Sequence[str | None], options: Options, function: str | None = None
    ) -> list[list[Reply]]:
        functions, codec = None if function is None else self._functions(function), self.model.codec
        allowed = np.arange(len(self.given)) if functions is None else functions.nonzero()[0]
        tokens, numbers = codec.posts(posts), codec.post_functions.numbers(post_functions)
        size = min(SPARE_CANDIDATES + 2 * options.n, len(allowed))

        def choose(rows: Integers) -> list[dict[int, float]]:
            found = [self._shortlisted(tokens.select(row), allowed, size) for row in rows[:, None]]
            chosen, priors = (np.concatenate(part) for part in zip(*found, strict=True))
            owners = np.repeat(rows, size)
            unknown = np.full(len(chosen), UNKNOWN)
            batch = Batch(tokens.select(owners), self.index.replies.select(chosen), numbers[owners], unknown)
            scores = (self.coherence.score(batch) + priors).reshape(-1, size)
            return [self._best(*ranked, options) for ranked in zip(chosen.reshape(-1, size), scores, strict=True)]

        best = list(chain(*in_batches(choose, np.arange(len(posts)), _POSTS_AT_ONCE, self.coherence.threads)))
        offered = np.array([number for found in best for number in found], dtype=np.int64)
        names = map(self.inventory.name, (self._labels(offered) if functions is None else functions[offered]).tolist())
        texts = self.index.texts
        return [[Reply(texts[number], next(names), score) for number, score in found.items()] for found in best]

    def _labels(self, rows: Integers) -> Integers:
        """The file's label, or else the model's."""
        numbers = self.given[rows]
        guessed = (numbers == UNKNOWN).nonzero()[0]
        labels = self.model.label([self.index.texts[row] for row in rows[guessed].tolist()], "reply")
        numbers[guessed] = self.inventory.numbers(labels)
        return numbers

    @cached_property
    def _all_labels(self) -> Integers:
        return self._labels(np.arange(len(self.given)))

    def _functions(self, function: str) -> Integers:
        """Each candidate's function where it is one that this name stands for, and the unknown one elsewhere."""
        members, numbers = self.inventory.resolve(function), self._all_labels
        for taught in (found for found in self.model.taught_as(function) if found.detector):
            if taught.name not in self.detected:
                likely = self.model.clarity(taught, self.index.replies) > np.log(DETECTED)
                self.detected[taught.name] = likely & (self.given == UNKNOWN)
            numbers = np.where(self.detected[taught.name], self.inventory.number(taught.name), numbers)
        if not (numbers := np.where(np.isin(numbers, members), numbers, UNKNOWN)).any():
            raise RejoinderError(
                f'No candidate has the function "{function}". Add one, or label one so in a reply_function column.'
            )
        return numbers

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

    def _best(self, chosen: Integers, scores: Scores, options: Options) -> dict[int, float]:
        """Candidates and their scores. Those that really differ come first, and near twins only make up the number."""
        order, texts = np.argsort(-scores, kind="stable"), self.index.texts
        ranked = dict(zip(chosen[order].tolist(), probability(scores[order]).tolist(), strict=True))
        different: list[int] = []
        twins: list[int] = []
        for number, score in ranked.items():
            if score < options.min_score or len(different) == options.n:
                break
            (different if all(really_differ(texts[number], texts[other]) for other in different) else twins).append(
                number
            )
        kept = [*different, *twins][: options.n]
        return {number: score for number, score in ranked.items() if number in kept}
