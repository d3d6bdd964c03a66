"""Maximum likelihood: L = −Σ log P(Y | X, functions) (Zhang et al. 2018, equation 1)."""

import math
from dataclasses import replace

import numpy as np
import torch

from rejoinder.corpus.batches import Batch, Integers
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.backbone import Backbone
from rejoinder.models.hardware import gains_from_bf16
from rejoinder.models.scoring import token_log_probs
from rejoinder.settings import TrainingSettings
from rejoinder.training.objective import Outcome, Progress, WeightSets

_DROPOUT_PER_DOUBLING = 0.1


class LikelihoodObjective:
    def __init__(
        self,
        backbone: Backbone,
        valid: Batch,
        settings: TrainingSettings,
        generator: np.random.Generator,
        earlier_epochs: float = 0.0,
    ) -> None:
        self.backbone, self.settings, self.generator = backbone, settings, generator
        self.earlier_epochs = earlier_epochs
        self.valid = replace(valid, reply_functions=np.full_like(valid.reply_functions, UNKNOWN))
        self.device = next(iter(backbone.weights.values())).device
        self.bf16 = settings.precision == "bf16" or (settings.precision == "auto" and gains_from_bf16(self.device))

    @property
    def weights(self) -> WeightSets:
        return {"reply": self.backbone.weights}

    def losses(self, batch: Batch, progress: Progress) -> Outcome:
        """The reply's function counts as one more token, to be told from the post."""
        shown = self.with_functions_hidden(batch)
        if self.settings.hidden_posts:
            shown = shown.without_posts(self.generator.random(len(batch)) < self.settings.hidden_posts)
        # Nothing can be overfitted before it is seen again, and until then dropout only slows learning.
        epochs = self.earlier_epochs + progress.epochs
        dropout = min(self.settings.dropout, _DROPOUT_PER_DOUBLING * math.log2(max(epochs, 1)))
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            likelihood = self.backbone.likelihood(shown, dropout, estimate=self.settings.shortlist)
        labelled = (batch.reply_functions != UNKNOWN).nonzero()[0]
        functions = likelihood.functions[labelled, batch.reply_functions[labelled] - 1].float().sum()
        loss = -likelihood.tokens.mean()
        return Outcome({"reply": loss - functions / len(likelihood.tokens)}, {"loss": loss.item()})

    def validate(self, weights: WeightSets) -> dict[str, float]:
        loss = -float(token_log_probs(self.backbone.with_weights(weights["reply"]), self.valid).mean())
        return {"valid_loss": loss, "valid_perplexity": math.exp(min(loss, 700))}

    def with_functions_hidden(self, batch: Batch) -> Batch:
        """A function may be unknown when the model is used, so it trains on that value too."""
        return replace(
            batch, post_functions=self._hide(batch.post_functions), reply_functions=self._hide(batch.reply_functions)
        )

    def _hide(self, functions: Integers) -> Integers:
        return np.where(self.generator.random(len(functions)) < self.settings.hidden_functions, UNKNOWN, functions)
