"""A model's scorers, by name. Only the neural matchers need PyTorch, and an exported model has none of those."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rejoinder.coherence.cosine import CosineScorer
from rejoinder.coherence.likelihood import BackwardScorer
from rejoinder.coherence.mixture import USUAL_WEIGHTS, CoherenceScorer
from rejoinder.coherence.pretrained import EmbeddingScorer, PmiScorer, PretrainedScorer
from rejoinder.coherence.relevance import RelevanceScorer
from rejoinder.coherence.scorer import Scorer, TokenScorer
from rejoinder.coherence.topic_scorer import TopicScorer
from rejoinder.decoding.advisers import Advisers
from rejoinder.errors import RejoinderError
from rejoinder.extras import check_extra
from rejoinder.models.backbone import as_array, device_of
from rejoinder.models.compiled.model import CompiledModel
from rejoinder.models.exported.model import ExportedModel
from rejoinder.models.model import HOW_TO_ADD, Model
from rejoinder.settings import PRETRAINED_SCORERS, CoherenceSettings

if TYPE_CHECKING:
    from torch import Tensor

    from rejoinder.coherence.matcher import Matcher

_TOPIC_ALONE = 2.0  # without the networks, whose evidence goes with it, the topic stands for more


def _new_matcher(name: str, vectors: Tensor) -> Matcher:
    from rejoinder.coherence.bilinear import Bilinear, Discriminator
    from rejoinder.coherence.pyramid import MatchPyramid

    return {"bilinear": Bilinear, "match-pyramid": MatchPyramid, "adversarial": Discriminator}[name](vectors)


MATCHERS = {name: partial(_new_matcher, name) for name in ("bilinear", "match-pyramid", "adversarial")}


def open_scorer(model: Model, name: str) -> Scorer:
    if name in PRETRAINED_SCORERS:
        device = model.device if isinstance(model, CompiledModel) else device_of(model.backbone.weights).type
        return pretrained_scorer(name, model.settings.coherence, device)
    if name in MATCHERS and isinstance(model, ExportedModel):
        raise RejoinderError(
            f"An exported model has no {name} scorer, which needs PyTorch. Use the model that it was exported from."
        )
    return _learned_scorer(model, name)


def pretrained_scorer(name: str, settings: CoherenceSettings, device: str) -> PretrainedScorer:
    check_extra("pretrained")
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
        return CosineScorer(model.codec, as_array(weights["vectors"]))
    if name == "topic":
        return TopicScorer.of(model.codec, weights)
    if name == "backward":
        return BackwardScorer(model.codec, model.backbone.with_weights(weights))
    return _matcher_scorer(model.in_pytorch(), name)


def _matcher_scorer(model: Model, name: str) -> TokenScorer:
    import torch

    from rejoinder.coherence.bilinear import Discriminator, DiscriminatorScorer
    from rejoinder.coherence.matcher import MatcherScorer

    with torch.random.fork_rng([]):
        matcher = MATCHERS[name](word_vectors(model)).eval()
    matcher.load_state_dict(model.scorers[name])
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
        as_array(scorers["coherence"]["weights"]) if "coherence" in scorers else USUAL_WEIGHTS,
        repeat_credit,
    )


def advisers(model: Model) -> Advisers:
    coherence = coherence_scorer(model, repeat_credit=0)
    rough = replace(coherence, forward=None, backward=None, weights=_TOPIC_ALONE * coherence.weights)
    return Advisers(
        coherence.score, rough.score, lambda batch: _learned_scorer(model, "backward").score(batch), coherence.topic
    )
