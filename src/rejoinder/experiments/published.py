"""The settings of each paper's models, at each scale."""

from typing import Any

import numpy as np

from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.words import is_chinese, words
from rejoinder.experiments.scales import Scale

Config = dict[str, Any]

_NO_EARLY_STOP = 1000  # epochs. Models that are compared take the same updates, on the same schedule
_PLAIN_SGD = {"optimizer": "sgd", "embedding_rate": 1.0, "weight_decay": 0.0, "decay": 0.99, "shortlist": False}
_QUICK: Config = {
    "text": {"vocabulary": 1500},
    "model": {"embedding": 64, "encoder": 64, "decoder": 64},
    "training": {"batch_tokens": 500, "validation_pairs": 60},
    "coherence": {"posts": 8},
}


def merged(*configs: Config) -> Config:
    sections = dict.fromkeys(name for config in configs for name in config)
    return {
        name: {key: value for config in configs for key, value in config.get(name, {}).items()} for name in sections
    }


def zhang_config(corpus: Corpus, scale: Scale) -> Config:
    """To go with a preset. Nothing keeps a published model from repeating itself."""
    always = {
        "text": {"no_repeat": 0},
        "training": {"hidden_posts": 0.0, "patience": _NO_EARLY_STOP, "most_epochs": 15},
    }
    if scale.name == "quick":
        return merged(always, _QUICK)
    if scale.name == "cpu":
        return always
    text, tokens = _paper_text(corpus)
    training = _PLAIN_SGD | {"rate": 0.5, "clip": 5.0, "dropout": 0.0, "batch_tokens": 200 * tokens, "most_epochs": 50}
    paper = {
        "model": {"word2vec": True},
        "training": training,
        "coherence": {"posts": 200, "rate": 0.5, "negatives": "random"},
    }
    return merged(always, {"text": text}, paper)


def gao_config(corpus: Corpus, scale: Scale) -> Config:
    """C-Seq2Seq: the product's own model, or at the `paper` scale the published one."""
    if scale.name == "quick":
        return merged(_QUICK, {"meta": {"support": 8, "query": 8}, "adaptation": {"posts": 16}})
    if scale.name == "cpu":
        return {}
    text, tokens = _paper_text(corpus)
    sizes = {"embedding": 400, "encoder": 400, "decoder": 400, "layers": 2, "function_embedding": 20}
    return {
        "text": text | {"no_repeat": 0},
        "model": {"context": "additive", **sizes, "tied": False, "clusters": False, "task_embedding": "pairs"},
        "training": _PLAIN_SGD | {"rate": 1.0, "clip": 3.0, "dropout": 0.3, "batch_tokens": 3 * 64 * tokens},
        "meta": {"share": 1.0, "support": 64, "query": 64, "inner_rate": 1.0, "rate": 1.0, "likelihood": 0.0},
        "adaptation": {"weights": "all", "embedding_rate": 1.0},
    }


def default_config(scale: Scale) -> Config:
    return _QUICK if scale.name == "quick" else {}


def _paper_text(corpus: Corpus) -> tuple[Config, int]:
    """Characters for Chinese, and otherwise enough tokens for most words to be one. Also the tokens of a mean reply."""
    replies = [pair.reply for pair in spread(corpus.train, 1000)]
    text = {"merges": False, "post_window": 64} if is_chinese(replies) else {"vocabulary": 30_000}
    return text, round(float(np.mean([len(words(reply)) for reply in replies]))) + 2  # a stop, and END
