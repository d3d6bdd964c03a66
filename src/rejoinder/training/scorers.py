"""The stages that learn a model's scorers."""

from dataclasses import replace

import numpy as np
import torch

from rejoinder.coherence.catalogue import MATCHERS, coherence_scorer, word_vectors
from rejoinder.coherence.cosine import CosineScorer
from rejoinder.coherence.topic import TopicMatcher
from rejoinder.coherence.vectors import MOST_PAIRS, fit_vectors
from rejoinder.corpus.batches import spread_rows
from rejoinder.corpus.streams import random_batches, reversed_batches
from rejoinder.settings import TrainingSettings
from rejoinder.training.calibration import calibrate
from rejoinder.training.likelihood import LikelihoodObjective
from rejoinder.training.policy import frozen_copy
from rejoinder.training.ranking import RankingObjective
from rejoinder.training.run import FEWEST_STEPS_AN_EPOCH, Run
from rejoinder.training.stage import Stage

_COUNTED_A_SECOND = 20_000  # pairs
_MATCHER_TRAINING = TrainingSettings(rate=0.003, embedding_rate=0.3, weight_decay=0.0, clip=5.0, patience=2)
_BATCHES = {"topic": 512, "bilinear": 128, "match-pyramid": 32}
_SMALLEST_BATCH = 16
_USUAL_NEGATIVES = {"bilinear": "batch", "match-pyramid": "random"}
_CENTRED_ON = 4000  # posts


def learn_vectors(run: Run, stage: Stage) -> None:
    count = int(np.clip(_COUNTED_A_SECOND * stage.seconds, 2000, MOST_PAIRS))
    pairs = run.train.select(spread_rows(len(run.train), count))
    vectors = fit_vectors(pairs.posts, pairs.replies, len(run.model.codec.tokenizer))
    run.model.scorers["cosine"] = {"vectors": torch.from_numpy(vectors)}


def learn_backward(run: Run, stage: Stage) -> None:
    """It starts as a copy of the reply model, which knows the language already."""
    model, window = run.model, run.model.codec.text.post_window
    backward, training = frozen_copy(model.backbone), model.settings.training
    settings, valid = replace(training, rate=training.rate / 2, patience=2), run.held_out(stage, 50).reversed(window)
    objective = LikelihoodObjective(backward, valid, settings, run.generator, run.epochs)
    run.fit_likelihood(stage, objective, reversed_batches(run.train, run.batch_tokens, run.generator, window), settings)
    model.scorers["backward"] = dict(backward.weights)


def learn_matcher(run: Run, stage: Stage) -> None:
    model, name, vectors = run.model, stage.name, word_vectors(run.model)
    matcher = TopicMatcher(vectors) if name == "topic" else MATCHERS[name](vectors)
    chosen = model.settings.coherence.negatives
    negatives = "batch" if name == "topic" else _USUAL_NEGATIVES[name] if chosen == "auto" else chosen
    size = min(_BATCHES[name], max(len(run.train) // FEWEST_STEPS_AN_EPOCH, _SMALLEST_BATCH))
    valid = run.held_out(stage, 100)
    shuffled = random_batches(valid, size, run.generator)
    contests = [next(shuffled) for _ in range(max(1, len(valid) // size))]
    objective = RankingObjective(matcher, negatives, CosineScorer(model.codec, vectors.numpy()), contests)
    run.fit(stage, objective, random_batches(run.train, size, run.generator), run.pace(valid, size), _MATCHER_TRAINING)
    matcher.eval()
    if isinstance(matcher, TopicMatcher):
        model.scorers[name] = matcher.folded(run.train.posts.select(spread_rows(len(run.train), _CENTRED_ON)))
    else:
        model.scorers[name] = matcher.state_dict()


def learn_calibration(run: Run, stage: Stage) -> None:
    weights = calibrate(coherence_scorer(run.model), run.held_out(stage, 200), stage.budget, run.generator)
    run.model.scorers["coherence"] = {"weights": torch.from_numpy(weights)}
