"""Posts in, replies out: choose functions, search, and keep the replies that differ."""

import secrets
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rejoinder.corpus.batches import Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.constraints import Constraints
from rejoinder.decoding.options import Options
from rejoinder.decoding.search import Hypothesis, beam_search, fan_search, sample
from rejoinder.decoding.selection import Candidate, Reply, Selection, share_out
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.model import Model

BEAM_WIDTH = 5
FAN_WIDTH = 2
FAN_SPARE = 3  # openings tried besides those wanted
LENGTH_BONUS = 1.5  # per token, in the score of `best`
_REPLIES_AT_ONCE = 400
_SPARE_ROUNDS = 8


class Replier:
    def __init__(self, model: Model, options: Options, function: str | None = None) -> None:
        self.codec, self.decoder, self.options = model.codec, model.backbone, options
        tokenizer, inventory, text = self.codec.tokenizer, self.codec.reply_functions, self.codec.text
        self.constraints = Constraints(text.reply_window, text.no_repeat, tokenizer.unwritable, tokenizer.blank)
        self.functions = np.arange(1, len(inventory) + 1) if function is None else np.array(inventory.resolve(function))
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
        encoded, function_log_probs = self.decoder.encode(posts, post_functions)
        priors = function_log_probs[:, self.functions - 1].astype(np.float64)
        priors -= np.logaddexp.reduce(priors, axis=1, keepdims=True)
        sampling = self.options.decoding == "sample"
        streams = [np.random.default_rng([self.seed, zlib.crc32(post.tobytes())]) for post in posts] if sampling else []
        selections = [
            Selection(self._plan(prior, streams[post] if sampling else None)) for post, prior in enumerate(priors)
        ]
        prior_of = np.zeros((len(posts), 1 + function_log_probs.shape[1]))
        prior_of[:, self.functions] = priors

        # A post whose candidates were too alike goes round again, and may not open as any of them did.
        for _ in range(self.options.n + _SPARE_ROUNDS):
            searches = [
                (post, function)
                for post, selection in enumerate(selections)
                for function, count in selection.wanted.items()
                for _ in range(count if sampling else 1)
            ]
            if not searches:
                break
            rows, functions = np.array(searches).T
            openings = [list(selections[post].tried_openings) for post in rows]
            state = self.decoder.start(encoded, rows, functions)
            found = self._search(state, openings, [streams[post] for post in rows] if sampling else [])
            candidates: dict[int, list[Candidate]] = {post: [] for post in rows.tolist()}
            for (post, function), hypotheses in zip(searches, found, strict=True):
                candidates[post] += [self._candidate(h, function, prior_of[post, function]) for h in hypotheses]
            for post, pool in candidates.items():
                selections[post].take(sorted(pool, key=lambda candidate: -candidate.reply.score))
        return selections

    def _plan(self, prior: np.ndarray, stream: np.random.Generator | None) -> Counter[int]:
        """How many replies each function gets, given the functions' log-probabilities for a post."""
        if not len(self.functions):
            return Counter({UNKNOWN: self.options.n})
        if stream:
            return Counter(stream.choice(self.functions, self.options.n, p=np.exp(prior)).tolist())
        return Counter({int(self.functions[place]): n for place, n in share_out(np.exp(prior), self.options.n).items()})

    def _search(
        self, state: Any, openings: list[list[int]], streams: list[np.random.Generator]
    ) -> list[list[Hypothesis]]:
        options, common = self.options, (self.decoder, state, openings, self.constraints)
        if options.decoding == "sample":
            uniforms = np.array([stream.random(self.constraints.max_tokens) for stream in streams])
            return sample(*common, uniforms, options.temperature, options.top_p)
        if options.decoding == "best":
            return fan_search(*common, options.n + FAN_SPARE, FAN_WIDTH)
        width = BEAM_WIDTH if options.decoding == "beam" else 1
        return beam_search(*common, width, keep=1 if options.n == 1 else width)

    def _candidate(self, hypothesis: Hypothesis, function: int, prior: float) -> Candidate:
        tokens = hypothesis.tokens[:-1] if hypothesis.tokens[-1] == END else hypothesis.tokens
        bonus = LENGTH_BONUS * len(tokens) if self.options.decoding == "best" else 0.0
        text, name = self.codec.tokenizer.decode(tokens).strip(), self.codec.reply_functions.name(function)
        return Candidate(Reply(text, name, float(prior + hypothesis.log_prob + bonus)), function, tokens[0])
