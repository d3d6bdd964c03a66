"""Replies that need no model. A model that does not beat them has learned nothing worth having."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.words import words

_SIMILARITIES_AT_ONCE = 2**23


def baseline_replies(train: Sequence[Pair], posts: Sequence[str]) -> dict[str, list[str]]:
    commonest = Counter(pair.reply for pair in train).most_common(1)[0][0]
    return {"commonest": [commonest] * len(posts), "echo": list(posts), "nearest": nearest_replies(train, posts)}


def nearest_replies(train: Sequence[Pair], posts: Sequence[str]) -> list[str]:
    """The reply to the training post with the highest TF-IDF cosine over words."""
    vectorizer = TfidfVectorizer(analyzer=lambda text: words(text) or list(text), dtype=np.float32)
    index = vectorizer.fit_transform(pair.post for pair in train).T.tocsr()
    queries = vectorizer.transform(posts)
    step = max(1, _SIMILARITIES_AT_ONCE // len(train))
    nearest = [(queries[start : start + step] @ index).toarray().argmax(axis=1) for start in range(0, len(posts), step)]
    rows = np.concatenate(nearest).tolist()
    replies = {row: train[row].reply for row in sorted(rows)}  # a corpus is quick to read only in order
    return [replies[row] for row in rows]
