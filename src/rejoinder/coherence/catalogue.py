"""A model's scorers, by name."""

from dataclasses import replace

import torch
from torch import Tensor

from rejoinder.coherence.bilinear import Bilinear, Discriminator, DiscriminatorScorer
from rejoinder.coherence.cosine import CosineScorer
from rejoinder.coherence.likelihood import BackwardScorer
from rejoinder.coherence.matcher import Matcher, MatcherScorer
from rejoinder.coherence.mixture import USUAL_WEIGHTS, CoherenceScorer
from rejoinder.coherence.pretrained import EmbeddingScorer, PmiScorer, PretrainedScorer
from rejoinder.coherence.pyramid import MatchPyramid
from rejoinder.coherence.relevance import RelevanceScorer
from rejoinder.coherence.scorer import Scorer, TokenScorer
from rejoinder.coherence.topic import TopicScorer
from rejoinder.decoding.advisers import Advisers
from rejoinder.errors import RejoinderError
from rejoinder.models.model import HOW_TO_ADD, Model
from rejoinder.models.pretrained.hub import check_installed
from rejoinder.settings import PRETRAINED_SCORERS, CoherenceSettings

MATCHERS: dict[str, type[Matcher]] = {"bilinear": Bilinear, "match-pyramid": MatchPyramid, "adversarial": Discriminator}
_TOPIC_ALONE = 2.0  # without the networks, whose evidence goes with it, the topic stands for more


def open_scorer(model: Model, name: str) -> Scorer:
    if name in PRETRAINED_SCORERS:
        return pretrained_scorer(
            name, model.settings.coherence, next(iter(model.backbone.weights.values())).device.type
        )
    return _learned_scorer(model, name)


def pretrained_scorer(name: str, settings: CoherenceSettings, device: str) -> PretrainedScorer:
    check_installed()
    if name == "embedding":
        return EmbeddingScorer(settings.encoder, device)
    if name == "pmi":
        return PmiScorer(settings.language_model, device)
    return RelevanceScorer(settings.encoder, settings.language_model, device)


def _learned_scorer(model: Model, name: str) -> TokenScorer:
    if name == "coherence":
        return coherence_scorer(model)
    if name not in model.scorers:
        option = " --reward adversarial" if name == "adversarial" else ""
        raise RejoinderError(f"This model has no {name} scorer. {HOW_TO_ADD}{option}")
    weights = model.scorers[name]
    if name == "cosine":
        return CosineScorer(model.codec, word_vectors(model).numpy())
    if name == "topic":
        return TopicScorer.of(model.codec, weights)
    if name == "backward":
        return BackwardScorer(model.codec, model.backbone.with_weights(weights))
    with torch.random.fork_rng([]):
        matcher = MATCHERS[name](word_vectors(model)).eval()
    matcher.load_state_dict(weights)
    if isinstance(matcher, Discriminator):
        return DiscriminatorScorer(model.codec, matcher)
    return MatcherScorer(model.codec, matcher)


def word_vectors(model: Model) -> Tensor:
    return model.scorers["cosine"]["vectors"].cpu()


def coherence_scorer(model: Model, repeat_credit: float = 1.0) -> CoherenceScorer:
    """From whichever parts the model has. One trained on likelihood alone has only itself."""
    scorers = model.scorers
    return CoherenceScorer(
        model.codec,
        model.backbone,
        model.backbone.with_weights(scorers["backward"]) if "backward" in scorers else None,
        TopicScorer.of(model.codec, scorers["topic"]) if "topic" in scorers else None,
        scorers["coherence"]["weights"].cpu().numpy() if "coherence" in scorers else USUAL_WEIGHTS,
        repeat_credit,
    )


def advisers(model: Model) -> Advisers:
    coherence = coherence_scorer(model, repeat_credit=0)
    rough = replace(coherence, forward=None, backward=None, weights=_TOPIC_ALONE * coherence.weights)
    return Advisers(
        coherence.score, rough.score, lambda batch: _learned_scorer(model, "backward").score(batch), coherence.topic
    )
