"""Pretrained models that judge relevance and fluency. They never train, rank or filter a reply."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from rejoinder.coherence.pretrained import as_exchange
from rejoinder.corpus.words import in_words, is_chinese, stem, words
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.measures import Measure, mean
from rejoinder.models.pretrained.hub import lasting_name

if TYPE_CHECKING:  # they import transformers, which is an extra
    from rejoinder.models.pretrained.language import LanguageModel
    from rejoinder.models.pretrained.sentences import SentenceEncoder

LANGUAGE_JUDGES = ("HuggingFaceTB/SmolLM2-135M", "openai-community/gpt2")
CHINESE_JUDGES = ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",)
_FAMILIES = ("smollm", "gpt2")  # their members learned from the same text, or from one another

Case = tuple[str, str, str]  # a post, another post, and a reply to the first


class Judge(Protocol):
    name: str

    def __call__(self, cases: Sequence[Case]) -> dict[str, np.ndarray]:
        """A measure's name to its value for each case."""


def choose_judge(replies: list[str], name: str | None, device: str, involved: Sequence[str] = ()) -> Judge:
    """`involved` names the models that wrote or rewarded the replies. Neither they nor their kin may judge."""
    chinese = is_chinese(replies)
    offered = (name,) if name else CHINESE_JUDGES if chinese else LANGUAGE_JUDGES
    if not (fair := [judge for judge in offered if _family(judge) not in map(_family, involved)]):
        raise RejoinderError(
            f"{' and '.join(offered)} cannot judge a model that was built on or rewarded by the same or its like. "
            "Name another with --judge-model."
        )
    from rejoinder.models.pretrained.language import LanguageModel
    from rejoinder.models.pretrained.sentences import SentenceEncoder

    return (
        EmbeddingJudge(SentenceEncoder(fair[0], device)) if chinese else LanguageJudge(LanguageModel(fair[0], device))
    )


def _family(name: str) -> str:
    return next((family for family in _FAMILIES if family in Path(name).name.casefold()), lasting_name(name))


def other_posts(posts: Sequence[str]) -> list[str]:
    """For each post another, drawn at random: the next on a shuffled ring of the distinct ones."""
    distinct = list(dict.fromkeys(posts))
    ring = [distinct[place] for place in np.random.default_rng(0).permutation(len(distinct))]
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
        self.model, self.name = model, model.base.origin.name

    def __call__(self, cases: Sequence[Case]) -> dict[str, np.ndarray]:
        is_new = list(map(_newness, cases))
        counted = [row for row, case in enumerate(cases) if any(is_new[row](stem(word)) for word in words(case[2]))]
        requests = [as_exchange(cases[row][side], cases[row][2]) for side in (0, 1) for row in counted]
        scored = iter(self.model.score([*requests, *(("B:", f" {reply}") for _, _, reply in cases)]))
        lifts = np.zeros(len(cases))
        for sign in (1, -1):
            for row, (log_probs, spans) in zip(counted, scored, strict=False):
                lifts[row] += sign * log_probs[in_words(f" {cases[row][2]}", spans, is_new[row])].sum()
        return {"lift": lifts, "fluency": np.array([alone.log_probs.mean() for alone in scored])}


def _newness(case: Case) -> Callable[[str], bool]:
    """Whether neither post has a stem."""
    said = {stem(word) for word in words(f"{case[0]} {case[1]}")}
    return lambda found: found not in said


class EmbeddingJudge:
    """Lift: how much nearer the reply is to its own post than to the other, without the characters of either."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self.encoder, self.name = encoder, encoder.name

    def __call__(self, cases: Sequence[Case]) -> dict[str, np.ndarray]:
        posts, others, _ = zip(*cases, strict=True)
        rests = [reply.translate(dict.fromkeys(map(ord, post + other))) for post, other, reply in cases]
        post_vectors, other_vectors, rest_vectors = np.split(self.encoder([*posts, *others, *rests]), 3)
        lifts = np.einsum("cd,cd->c", rest_vectors, post_vectors - other_vectors, dtype=np.float64)
        return {"lift": np.where([bool(rest.strip()) for rest in rests], lifts, 0.0)}
