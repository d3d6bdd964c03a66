"""Posts in, replies out: choose functions, search, rank, and keep the replies that differ."""

import secrets
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.constraints import Constraints
from rejoinder.decoding.options import Options
from rejoinder.decoding.search import Frontier, Hypothesis
from rejoinder.decoding.selection import Candidate, Reply, Selection, share_out
from rejoinder.decoding.strategies import beam_search, fan_search, sample
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.backbone import Floats
from rejoinder.models.model import Model

BEAM_WIDTH = 5


class Effort(NamedTuple):
    """How `best` searches and ranks. The values were chosen on validation posts."""

    spare_openings: int  # first tokens tried, besides one for each reply
    margin: float  # how far a reply's log-probability may fall below those already found
    clarity_weight: float  # of log P(function | reply)


FREE = Effort(6, 6.0, 2.0)
STEERED = Effort(16, 8.0, 8.0)  # a function that is asked for may not suit the post
INFORMATION_WEIGHT = 0.45
CLEAR_ENOUGH = 0.7  # past this probability of its function a reply gains nothing, or stock phrases would always win

_REPLIES_AT_ONCE = 400
_SPARE_ROUNDS = 8


class Replier:
    def __init__(self, model: Model, options: Options, function: str | None = None) -> None:
        self.model, self.codec, self.options = model, model.codec, options
        tokenizer, inventory, text = self.codec.tokenizer, self.codec.reply_functions, self.codec.text
        self.constraints = Constraints(text.reply_window, text.no_repeat, tokenizer.unwritable, tokenizer.blank)
        self.functions = np.array(inventory.candidates() if function is None else inventory.resolve(function))
        self.effort = FREE if function is None else STEERED
        self.seed = secrets.randbits(32) if options.seed is None else options.seed

    def __call__(self, posts: Sequence[str], post_functions: Sequence[str | None]) -> list[list[Reply]]:
        """The replies to each post, best first. No post's replies depend on the other posts, rounding aside."""
        tokens = self.codec.posts(posts)
        numbers = np.array([self.codec.post_functions.number(name) for name in post_functions], dtype=np.int64)
        order, step = np.argsort(tokens.lengths, kind="stable"), max(1, _REPLIES_AT_ONCE // self.options.n)
        replies: list[list[Reply]] = [[] for _ in posts]
        for rows in (order[start : start + step] for start in range(0, len(posts), step)):
            for row, selection in zip(rows, self._answer(tokens.select(rows), numbers[rows]), strict=True):
                replies[row] = sorted(selection.replies, key=lambda reply: -reply.score)
        return replies

    def _answer(self, posts: Sequences, post_functions: Integers) -> list[Selection]:
        encoded, function_log_probs = self.model.backbone.encode(posts, post_functions)
        priors = self._priors(function_log_probs)
        sampling = self.options.decoding == "sample"
        streams = [np.random.default_rng([self.seed, zlib.crc32(post.tobytes())]) for post in posts] if sampling else []
        selections = [Selection(plan) for plan in self._plans(np.exp(priors[:, self.functions]), streams)]

        # A post whose candidates were too alike goes round again, and may not open as any of them did.
        for _ in range(self.options.n + _SPARE_ROUNDS):
            if not any(selection.wanted for selection in selections):
                break
            for post, pool in self._candidates(encoded, selections, priors, streams).items():
                selections[post].take(pool, self._written)
        return selections

    def _priors(self, function_log_probs: Floats) -> np.ndarray:
        """log P(function | post) among the allowed functions, with a column for each function number.

        The model predicts only among labels. Where few pairs had one, most replies should have none either.
        """
        share = self.codec.reply_functions.unlabelled_share
        with np.errstate(divide="ignore"):
            priors = np.insert(function_log_probs.astype(np.float64) + np.log1p(-share), UNKNOWN, np.log(share), axis=1)
        return priors - np.logaddexp.reduce(priors[:, self.functions], axis=1, keepdims=True)

    def _candidates(
        self, encoded: Any, selections: list[Selection], priors: np.ndarray, streams: list[np.random.Generator]
    ) -> dict[int, list[Candidate]]:
        """One round of searches for what the posts still lack. Each post's candidates come best first."""
        searches = [
            (post, function, count)
            for post, selection in enumerate(selections)
            for function, count in selection.wanted.items()
            for _ in range(count if streams else 1)  # a sampled search gives one reply
        ]
        posts, functions, counts = np.array(searches).T
        state = self.model.backbone.start(encoded, posts, functions)
        openings = [list(selections[post].tried_openings) for post in posts]
        margin = self.effort.margin if self.options.decoding == "best" else 0.0
        frontier = Frontier(self.model.backbone, state, openings, counts.tolist(), self.constraints, margin)
        self._search(frontier, [streams[post] for post in posts] if streams else [])

        owners = np.repeat(np.arange(len(searches)), [len(found) for found in frontier.found])
        hypotheses = [hypothesis for found in frontier.found for hypothesis in found]
        scores = priors[posts, functions][owners] + self._scores(hypotheses, functions[owners])
        pools: dict[int, list[Candidate]] = defaultdict(list)
        for place in np.argsort(-scores, kind="stable").tolist():
            post, function, _ = searches[owners[place]]
            pools[post].append(Candidate(hypotheses[place].tokens, function, float(scores[place])))
        return pools

    def _plans(self, chances: np.ndarray, streams: list[np.random.Generator]) -> Iterator[Counter[int]]:
        """For each post, how many replies each function gets."""
        n, functions = self.options.n, self.functions.tolist()
        for post, chance in enumerate(chances):
            if len(functions) == 1:
                yield Counter({functions[0]: n})
            elif streams:
                yield Counter(streams[post].choice(functions, n, p=chance).tolist())
            else:
                yield Counter({functions[place]: count for place, count in share_out(chance, n).items()})

    def _search(self, frontier: Frontier, streams: list[np.random.Generator]) -> None:
        options = self.options
        if options.decoding == "sample":
            uniforms = np.array([stream.random(self.constraints.max_tokens) for stream in streams])
            sample(frontier, uniforms, options.temperature, options.top_p)
        elif options.decoding == "best":
            fan_search(frontier, options.n + self.effort.spare_openings)
        else:
            beam_search(frontier, BEAM_WIDTH if options.decoding == "beam" else 1)

    def _scores(self, hypotheses: list[Hypothesis], functions: Integers) -> np.ndarray:
        """log P(reply | post, function). `best` also favours replies that say more, and whose function shows."""
        scores = np.array([hypothesis.log_prob for hypothesis in hypotheses])
        if self.options.decoding != "best" or not hypotheses:
            return scores
        replies = Sequences.of([hypothesis.tokens for hypothesis in hypotheses])
        if len(labelled := (functions != UNKNOWN).nonzero()[0]):
            clarity = self.model.classifier.log_probs(replies)[labelled, functions[labelled] - 1]
            scores[labelled] += self.effort.clarity_weight * np.minimum(clarity - np.log(CLEAR_ENOUGH), 0)
        # Ids are in order of frequency, so by Zipf's law log(id) is a token's information, up to a constant.
        return scores + INFORMATION_WEIGHT * np.add.reduceat(np.log1p(replies.tokens), replies.offsets[:-1])

    def _written(self, candidate: Candidate) -> Reply:
        text = self.codec.tokenizer.decode([token for token in candidate.tokens if token != END]).strip()
        return Reply(text, self.codec.reply_functions.name(candidate.function), candidate.score)
