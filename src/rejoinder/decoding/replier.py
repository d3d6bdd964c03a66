"""Posts in, replies out: choose functions, search, rank, and keep the replies that differ."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rejoinder.corpus.batches import Batch, Integers, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.advisers import Advisers
from rejoinder.decoding.best import Drafter
from rejoinder.decoding.constraints import Constraints
from rejoinder.decoding.discretion import discreet
from rejoinder.decoding.mmi import mmi_scores
from rejoinder.decoding.options import Options
from rejoinder.decoding.search import Frontier
from rejoinder.decoding.selection import Candidate, Reply, Selection, probability, share_out
from rejoinder.decoding.sharing import Wish
from rejoinder.decoding.strategies import beam_search, sample
from rejoinder.decoding.voice import Voice
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.functions.taxonomy import family
from rejoinder.models.backbone import Floats, Scores
from rejoinder.models.parallel import in_batches

BEAM_WIDTHS = {"greedy": 1, "beam": 5, "mmi": 20}

_ROWS_AT_ONCE = {"best": 1500, "mmi": 2000, "beam": 2000, "greedy": 400, "sample": 400}
_SPARE_ROUNDS = 8


class Unfinished(Reply):
    """A reply that filled the model's window before it ended."""


class _Posts(NamedTuple):
    """Those that are answered side by side."""

    tokens: Sequences
    functions: Integers
    encoded: Any
    priors: np.ndarray  # log P(reply's function | post)
    streams: list[np.random.Generator]


class Replier:
    def __init__(self, voice: Voice, advisers: Advisers, options: Options) -> None:
        self.voice, self.codec, self.advisers, self.options = voice, voice.model.codec, advisers, options
        tokenizer, text = self.codec.tokenizer, self.codec.text
        self.constraints = Constraints(text.reply_window, text.no_repeat, tokenizer.unwritable, tokenizer.blank)
        self.drafter = Drafter(voice, advisers, options.n)
        numbers = range(1 + len(self.codec.reply_functions))
        self.families = np.array([family(voice.name(function) or "") for function in numbers])
        self.sampling = options.decoding == "sample"

    def __call__(
        self, posts: Sequence[str], post_functions: Sequence[str | None], wishes: Sequence[Wish] = ()
    ) -> list[list[Reply]]:
        """The replies to each post, best first. No post's replies depend on the other posts, rounding aside.

        Without `wishes`, every post has the voice's functions and the options' seed.
        """
        tokens, options = self.codec.posts(posts), self.options
        wishes = wishes or [Wish(options.seed)] * len(posts)
        numbers = self.codec.post_functions.numbers(post_functions)
        rows_each = (
            self.drafter.drafts if options.decoding == "best" else options.n * BEAM_WIDTHS.get(options.decoding, 1)
        )
        most = max(1, min(_ROWS_AT_ONCE[options.decoding], self.voice.decoder.most_rows) // rows_each)
        replies: list[list[Reply]] = [[] for _ in posts]

        def answer(rows: Integers) -> None:
            selections = self._answer(tokens.select(rows), numbers[rows], [wishes[row] for row in rows])
            for row, selection in zip(rows, selections, strict=True):
                good = [reply for reply in selection.replies if reply.score >= options.min_score]
                replies[row] = sorted(good, key=lambda reply: -reply.score)[: options.n]

        in_batches(answer, np.argsort(tokens.lengths, kind="stable"), most, self.voice.decoder.threads)
        return replies

    def _answer(self, tokens: Sequences, post_functions: Integers, wishes: list[Wish]) -> list[Selection]:
        encoded, function_log_probs = self.voice.decoder.encode(tokens, post_functions)
        draws = self.options.decoding not in BEAM_WIDTHS
        streams = [self._stream(post, wish.seed) for post, wish in zip(tokens, wishes, strict=True)] if draws else []
        allowed = [self.voice.functions if wish.functions is None else wish.functions for wish in wishes]
        posts = _Posts(tokens, post_functions, encoded, self._priors(function_log_probs, allowed), streams)
        selections = [Selection(plan) for plan in self._plans(posts, allowed)]

        # A post whose candidates were too alike goes round again, and may not open as any of them did.
        for _ in range(self.options.n + _SPARE_ROUNDS):
            if not any(selection.wanted for selection in selections):
                break
            for post, pool in self._candidates(posts, selections).items():
                selections[post].take(pool, self._written)
                if len(selections[post].replies) >= self.options.n:
                    selections[post].wanted.clear()
        return selections

    def _stream(self, post: np.ndarray, seed: int | None) -> np.random.Generator:
        if not self.sampling:
            seed = 0  # `best` draws too, but always the same
        return np.random.default_rng(None if seed is None else [seed, zlib.crc32(post.tobytes())])

    def _priors(self, function_log_probs: Floats, allowed: list[Integers]) -> np.ndarray:
        """log P(function | post) among the allowed functions, with a column for each function number.

        The model predicts only among labels. Where few pairs had one, most replies should have none either.
        """
        if self.voice.taught:
            return np.zeros((len(function_log_probs), 1 + function_log_probs.shape[1]))
        share = self.codec.reply_functions.unlabelled_share
        with np.errstate(divide="ignore"):
            priors = np.insert(function_log_probs.astype(np.float64) + np.log1p(-share), UNKNOWN, np.log(share), axis=1)
        return np.array([row - np.logaddexp.reduce(row[own]) for row, own in zip(priors, allowed, strict=True)])

    def _candidates(self, posts: _Posts, selections: list[Selection]) -> dict[int, list[Candidate]]:
        """One round of searches for what the posts still lack. Each post's candidates come best first."""
        searches = [
            (post, function, count)
            for post, selection in enumerate(selections)
            for function, count in selection.wanted.items()
            for _ in range(count if self.sampling else 1)  # a sampled search gives one reply
        ]
        owners, functions, counts = np.array(searches).T
        emphasis = self.drafter.emphasis if self.options.decoding == "best" else 1.0
        state = self.voice.decoder.start(posts.encoded, owners, functions, emphasis)
        openings = [list(selections[post].tried_openings) for post in owners]
        frontier = Frontier(self.voice.decoder, state, openings, counts.tolist(), self.constraints)
        self._search(frontier, posts, owners, functions)

        hypotheses = [hypothesis for found in frontier.found for hypothesis in found]
        if not hypotheses:
            return {}
        sources = np.repeat(np.arange(len(searches)), list(map(len, frontier.found)))
        owners, functions = owners[sources], functions[sources]
        replies = Sequences.of([hypothesis.tokens for hypothesis in hypotheses])
        batch = Batch(posts.tokens.select(owners), replies, posts.functions[owners], functions)
        log_probs = posts.priors[owners, functions] + [hypothesis.log_prob for hypothesis in hypotheses]
        pools: dict[int, list[Candidate]] = defaultdict(list)
        for place, score in self._ranked(batch, log_probs, sources, counts.tolist()):
            pools[owners[place]].append(Candidate(hypotheses[place].tokens, int(functions[place]), score))
        return pools

    def _plans(self, posts: _Posts, allowed: list[Integers]) -> Iterator[Counter[int]]:
        """For each post, how many replies each function gets."""
        n = self.drafter.n if self.options.decoding == "best" else self.options.n
        for post, own in enumerate(allowed):
            functions, chance = own.tolist(), np.exp(posts.priors[post, own])
            if len(functions) == 1:
                yield Counter({functions[0]: n})
            elif self.sampling:
                yield Counter(posts.streams[post].choice(functions, n, p=chance).tolist())
            else:
                yield Counter(functions[place] for place in share_out(chance, self.families[own], n))

    def _search(self, frontier: Frontier, posts: _Posts, owners: Integers, functions: Integers) -> None:
        options = self.options
        if self.sampling:
            uniforms = np.array([posts.streams[post].random(self.constraints.max_tokens) for post in owners])
            sample(frontier, uniforms, options.temperature, options.top_p)
        elif options.decoding == "best":
            self.drafter.search(frontier, posts.tokens, owners, functions, posts.streams)
        else:
            if options.decoding == "mmi":
                frontier.keep = np.maximum(frontier.keep, BEAM_WIDTHS["mmi"]).tolist()
            beam_search(frontier, BEAM_WIDTHS[options.decoding])

    def _ranked(
        self, batch: Batch, log_probs: Scores, searches: Integers, wanted: Sequence[int]
    ) -> Iterator[tuple[int, float]]:
        """Rows and their scores, best first, from log P(function | post) + log P(reply | post, function)."""
        rows, scores = np.arange(len(batch)), log_probs
        if self.options.decoding == "best":
            rows, scores = self.drafter.rank(batch, log_probs, searches, wanted)
        elif self.options.decoding == "mmi":
            backward = self.advisers.backward(batch)
            scores = mmi_scores(log_probs, backward, batch.replies.lengths, self.voice.model.token_loss)
        order = np.argsort(-scores, kind="stable")
        shown = probability(scores) if self.options.decoding == "best" else scores
        return zip(rows[order].tolist(), shown[order].tolist(), strict=True)

    def _written(self, candidate: Candidate) -> Reply:
        text = self.codec.tokenizer.decode(candidate.tokens).strip()
        text = discreet(text) if self.codec.text.mask else text
        kind = Reply if candidate.tokens[-1] == END else Unfinished
        return kind(text, self.voice.name(candidate.function), candidate.score)
