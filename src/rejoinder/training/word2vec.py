"""The stage that starts the embeddings from word2vec, as Zhang et al. 2018 do."""

import numpy as np
import torch

from rejoinder.corpus.batches import spread_rows
from rejoinder.training.run import Run
from rejoinder.training.stage import Stage

_MOST_PAIRS = 500_000  # it keeps no checkpoint, so it must be short
_PAIRS_A_SECOND = 2000
_NEGATIVES, _RATE = 3, 0.05


@torch.no_grad()
def learn_word2vec(run: Run, stage: Stage) -> None:
    """Every table of embeddings gets the vectors, at its own scale. A token that no text has keeps its row."""
    from gensim.models import Word2Vec

    pairs = run.train.select(
        spread_rows(len(run.train), int(np.clip(_PAIRS_A_SECOND * stage.seconds, 2000, _MOST_PAIRS)))
    )
    texts = [list(map(str, tokens.tolist())) for side in (pairs.posts, pairs.replies) for tokens in side]
    size, seed = run.model.settings.model.embedding, int(run.generator.integers(2**31))
    # With one worker the vectors are the same every time.
    found = Word2Vec(texts, vector_size=size, negative=_NEGATIVES, alpha=_RATE, min_count=1, workers=1, seed=seed).wv
    rows, vectors = list(map(int, found.index_to_key)), torch.from_numpy(found.vectors)
    for name, table in run.model.backbone.weights.items():
        if name.startswith("embedding.") and table.size(1) == size:
            table[rows] = (vectors * (float(table.std()) / vectors.std())).to(table)
