"""A first pass over every candidate, cheap enough for hundreds of thousands."""

import numpy as np
from scipy import sparse

from rejoinder.candidates.index import Index
from rejoinder.coherence.topic_scorer import TopicScorer
from rejoinder.corpus.bags import bags
from rejoinder.corpus.batches import Sequences
from rejoinder.corpus.stems import Stems
from rejoinder.models.backbone import Floats, Scores


class Likeness:
    """TF-IDF cosines with a fixed set of texts. Words count by their stems, and other tokens as themselves."""

    def __init__(self, texts: Sequences, stems: Stems) -> None:
        self.stems = stems
        terms = self._terms(texts)
        self.weights = np.log((1 + len(texts)) / (1 + terms.sum(axis=0))).astype(np.float32) + 1
        lengths = np.sqrt(terms @ self.weights**2)
        self.postings = (terms / np.maximum(lengths, 1)[:, None]).T.tocsr()  # (terms, texts)

    def __call__(self, text: Sequences) -> Floats:
        terms = self._terms(text).indices
        squares = self.weights[terms] ** 2
        return squares / np.sqrt(max(squares.sum(), 1)) @ self.postings[terms]

    def _terms(self, texts: Sequences) -> sparse.csr_array:
        terms = self.stems.terms[texts.tokens]
        offsets = np.append(0, np.count_nonzero(terms, axis=1).cumsum())[texts.offsets]
        return bags(Sequences(terms[terms > 0].astype(np.int32), offsets), self.stems.count + len(self.stems.terms))


class Shortlist:
    def __init__(self, index: Index, stems: Stems, topic: TopicScorer | None) -> None:
        self.index, self.stems, self.topic = index, stems, topic
        self.like_posts, self.like_replies = Likeness(index.posts, stems), Likeness(index.replies, stems)
        tokens = bags(index.replies, len(stems.table))
        self.tokens = (tokens / np.sqrt(tokens.sum(axis=1))[:, None]).tocsr()

    def nearest_posts(self, post: Sequences) -> Floats:
        """For each reply, how like this post is the likest one that the file pairs it with."""
        likeness = np.zeros(len(self.index.texts), dtype=np.float32)
        np.maximum.at(likeness, self.index.answers, self.like_posts(post))
        return likeness

    def topic_scores(self, post: Sequences) -> Scores:
        """The topic scorer's, for every reply at once."""
        if not self.topic:
            return np.zeros(len(self.index.texts))
        said = self.stems.said_in(post)[0][self.stems.table].any(axis=1)
        return self.tokens @ (np.einsum("vd,d->v", self.topic.replies, self.topic.queries(post)[0]) * ~said)
