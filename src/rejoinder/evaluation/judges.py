"""Pretrained models that judge relevance and fluency. They never train, rank or filter a reply."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from rejoinder.corpus.words import is_chinese, stem, word_spans, words
from rejoinder.evaluation.measures import Measure, mean
from rejoinder.models.pretrained.language import LanguageModel
from rejoinder.models.pretrained.sentences import SentenceEncoder

LANGUAGE_JUDGE = "HuggingFaceTB/SmolLM2-135M"
CHINESE_JUDGE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Case = tuple[str, str, str]  # a post, another post, and a reply to the first


class Judge(Protocol):
    def __call__(self, cases: Sequence[Case]) -> dict[str, np.ndarray]:
        """A measure's name to its value for each case."""


def choose_judge(replies: list[str], name: str | None, device: str) -> Judge:
    if is_chinese(replies):
        return EmbeddingJudge(SentenceEncoder(name or CHINESE_JUDGE, device))
    return LanguageJudge(LanguageModel(name or LANGUAGE_JUDGE, device))


def other_posts(posts: Sequence[str], seed: int = 0) -> list[str]:
    """For each post another, drawn at random: the next on a shuffled ring of the distinct ones."""
    distinct = list(dict.fromkeys(posts))
    ring = [distinct[place] for place in np.random.default_rng(seed).permutation(len(distinct))]
    following = dict(zip(ring, [*ring[1:], ring[0]], strict=True))
    return [following[post] for post in posts]


def judged_measures(judge: Judge, posts: Sequence[str], replies: Sequence[Sequence[str]]) -> list[dict[str, Measure]]:
    """The measures of each system's replies to the posts, in one pass, so that a post is read once for all."""
    others = other_posts(posts)
    verdicts = judge([case for texts in replies for case in zip(posts, others, texts, strict=True)])
    parts = {name: np.split(values, len(replies)) for name, values in verdicts.items()}
    return [{name: mean(values[place].tolist()) for name, values in parts.items()} for place in range(len(replies))]


class LanguageJudge:
    """Lift: how much likelier the reply's new words are after its own post than after the other."""

    def __init__(self, model: LanguageModel) -> None:
        self.model = model

    def __call__(self, cases: Sequence[Case]) -> dict[str, np.ndarray]:
        new = [_new_characters(case) for case in cases]
        counted = [row for row, flags in enumerate(new) if flags.any()]
        requests = [(f"A: {cases[row][side]}\nB:", f" {cases[row][2]}") for side in (0, 1) for row in counted]
        scored = iter(self.model.score([*requests, *(("B:", f" {reply}") for _, _, reply in cases)]))
        lifts = np.zeros(len(cases))
        for sign in (1, -1):
            for row, (log_probs, spans) in zip(counted, scored, strict=False):
                lifts[row] += sign * log_probs[[new[row][start:end].any() for start, end in spans]].sum()
        return {"lift": lifts, "fluency": np.array([alone.log_probs.mean() for alone in scored])}


def _new_characters(case: Case) -> np.ndarray:
    """For each character of the reply and the space before it, whether it is in a word that neither post has."""
    post, other, reply = case
    said = {stem(word) for word in words(f"{post} {other}")}
    flags = np.zeros(len(reply) + 1, dtype=bool)
    for word, start, end in word_spans(f" {reply}"):
        flags[start:end] = stem(word) not in said
    return flags


class EmbeddingJudge:
    """Lift: how much nearer the reply is to its own post than to the other, without the characters of either."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self.encoder = encoder

    def __call__(self, cases: Sequence[Case]) -> dict[str, np.ndarray]:
        posts, others, _ = zip(*cases, strict=True)
        rests = [reply.translate(dict.fromkeys(map(ord, post + other))) for post, other, reply in cases]
        post_vectors, other_vectors, rest_vectors = np.split(self.encoder([*posts, *others, *rests]), 3)
        lifts = np.einsum("cd,cd->c", rest_vectors, post_vectors - other_vectors, dtype=np.float64)
        return {"lift": np.where([bool(rest.strip()) for rest in rests], lifts, 0.0)}
