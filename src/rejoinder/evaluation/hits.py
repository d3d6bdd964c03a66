"""Hit rate and hit probability (Zhang et al. 2018, section 3): are a model's replies ones that people gave?"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rejoinder.coherence.cosine import unit
from rejoinder.coherence.vectors import MOST_PAIRS, fit_vectors
from rejoinder.corpus.batches import Sequences, spread
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.words import words
from rejoinder.evaluation.measures import Measure, mean
from rejoinder.models.backbone import Floats

POSTS = 1000
REPLIES = 10
SOFT_COSINE = 0.9
_MOST_WORDS = 20_000
_WORDS_READ = 64  # from a text, to fit the vectors


class WordMeans:
    """Mean word vectors. They are fitted to the corpus and not taken from a model, so every model gets the same."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        sample = spread(pairs, MOST_PAIRS // 3)
        texts = [pair.post for pair in sample], [pair.reply for pair in sample]
        sides = [[words(text)[:_WORDS_READ] for text in side] for side in texts]
        counts = Counter(word for side in sides for text in side for word in text)
        self.numbers = {word: number for number, (word, _) in enumerate(counts.most_common(_MOST_WORDS))}
        posts, replies = (Sequences.of([self._known(text) for text in side]) for side in sides)
        self.vectors = fit_vectors(posts, replies, len(self.numbers) + 1)

    def __call__(self, texts: Sequence[str]) -> Floats:
        """(texts, D), at length 1, or 0 for a text with no known word."""
        return unit(np.array([self.vectors[self._known(words(text))].sum(axis=0) for text in texts]))

    def _known(self, text: list[str]) -> list[int]:
        return [self.numbers[word] for word in text if word in self.numbers]


class Hits:
    def __init__(self, train: Sequence[Pair], count: int) -> None:
        posts = spread(list(dict.fromkeys(pair.post for pair in train)), min(count, POSTS))
        self.human: dict[str, Counter[str]] = {post: Counter() for post in posts}
        last = {}
        for pair in train:
            if pair.post in self.human:
                self.human[pair.post][pair.reply] += 1
                last[pair.post] = pair
        self.pairs = [last[post] for post in posts]
        self.means = WordMeans(train)

    def __call__(self, replies: Sequence[Sequence[str]]) -> dict[str, Measure]:
        """From the replies to each of `pairs`. A hit has the probability of all the human replies that it matches."""
        exact, soft = [], []
        for pair, found in zip(self.pairs, replies, strict=True):
            human, found = self.human[pair.post], found or [""]
            shares = np.array(list(human.values())) / human.total()
            same = np.array([[reply == other for other in human] for reply in found])
            exact.append(same @ shares)
            soft.append((same | (self.means(found) @ self.means(list(human)).T >= SOFT_COSINE)) @ shares)
        measures = {}
        for prefix, probabilities in (("", exact), ("soft_", soft)):
            measures[f"{prefix}hit_rate"] = mean([np.mean(values > 0) for values in probabilities])
            measures[f"{prefix}hit_probability"] = mean([np.mean(values) for values in probabilities])
        return measures
