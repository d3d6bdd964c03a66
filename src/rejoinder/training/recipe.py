"""From a corpus to a trained model."""

import numpy as np
import torch

from rejoinder.corpus.batches import shuffled_batches
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.tokenizer import Tokenizer
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.inventory import Inventory
from rejoinder.models.hardware import keep_freed_memory
from rejoinder.models.lstm.backbone import Lstm
from rejoinder.models.model import Codec, Model
from rejoinder.progress import Reporter
from rejoinder.settings import Settings, TextSettings
from rejoinder.training.budget import Budget
from rejoinder.training.likelihood import LikelihoodObjective
from rejoinder.training.loop import Pace, fit

_MOST_VALIDATION_PAIRS = 1500
_FEWEST_STEPS_AN_EPOCH = 20


def learn_codec(pairs: list[Pair], settings: TextSettings, functions: bool) -> Codec:
    labelled = pairs if functions else []
    post_functions = Inventory.of([pair.post_function for pair in labelled])
    reply_functions = Inventory.of([pair.reply_function for pair in labelled])
    # Each text once: a conversation's turn is both a reply and the next post.
    texts = list(dict.fromkeys(text for pair in pairs for text in (pair.post, pair.reply)))
    tokenizer = Tokenizer.train(texts, settings.vocabulary, settings.merges)
    return Codec(tokenizer, post_functions, reply_functions, settings)


def train_model(
    corpus: Corpus,
    settings: Settings,
    budget: Budget,
    seed: int,
    functions: bool,
    device: torch.device,
    reporter: Reporter,
) -> Model:
    keep_freed_memory()
    codec = learn_codec(corpus.train, settings.text, functions)
    train, cut = codec.batch(corpus.train)
    valid, _ = codec.batch(corpus.valid[:: -(-len(corpus.valid) // _MOST_VALIDATION_PAIRS)])
    reporter.note(
        f"{len(train):,} training pairs, {len(codec.tokenizer):,} tokens in the vocabulary. Cut to the model's window: "
        f"{cut['posts']:,} posts and {cut['replies']:,} replies."
    )
    tokens = min(settings.training.batch_tokens, max(len(train.replies.tokens) // _FEWEST_STEPS_AN_EPOCH, 100))
    # Validate each epoch, more often on a large corpus, but never so often that it takes over a tenth of the time.
    validate_every = max(min(len(train), 20 * _MOST_VALIDATION_PAIRS), 3 * len(valid), tokens)
    pace = Pace(len(train), validate_every, len(valid.replies.tokens))
    generator = np.random.default_rng(seed)
    classifier = Classifier.fit(train.replies, train.reply_functions, len(codec.reply_functions), generator)
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        counts = np.bincount(train.replies.tokens, minlength=len(codec.tokenizer))
        backbone = Lstm.create(settings.model, codec.sizes, counts, device)
        objective = LikelihoodObjective(backbone, valid, settings.training, generator)
        batches = shuffled_batches(train, tokens, generator)
        log, kept = fit(objective, batches, pace, budget, settings.training, reporter)
    summary = {
        **{f"{split}_pairs": count for split, count in corpus.counts()["splits"].items()},
        **{f"cut_{side}": count for side, count in cut.items()},
        "vocabulary": len(codec.tokenizer),
        "weights": sum(weight.numel() for weight in backbone.weights.values()),
        "seed": seed,
        "steps": log[-1]["step"],
        "kept_step": kept["step"],
        "valid_perplexity": kept["valid_perplexity"],
    }
    return Model(codec, backbone, classifier, settings, summary, log)
