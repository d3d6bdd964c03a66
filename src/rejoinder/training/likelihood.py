"""Maximum likelihood: L = −Σ log P(Y | X, functions) (Zhang et al. 2018, equation 1)."""

import math
from dataclasses import replace

import numpy as np
import torch

from rejoinder.corpus.batches import Batch, Integers
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.models.backbone import Backbone, Scores, device_of
from rejoinder.models.hardware import choose_dtype
from rejoinder.models.scoring import token_log_probs
from rejoinder.settings import TrainingSettings
from rejoinder.training.objective import Objective, Outcome, Progress, WeightSets

_DROPOUT_PER_DOUBLING = 0.1
_RARE_SHARE = 0.02


def function_repeats(functions: Integers, most: int) -> Integers:
    """By function number, how often a pair comes in an epoch: enough to give a rare function a fair share of it."""
    counts = np.bincount(functions)
    fair = len(functions) * min(_RARE_SHARE, 0.4 / len(counts))
    repeats = np.clip(fair // np.maximum(counts, 1), 1, most).astype(np.int64)
    repeats[UNKNOWN] = 1
    return repeats


class LikelihoodObjective(Objective):
    def __init__(
        self,
        backbone: Backbone,
        valid: Batch,
        settings: TrainingSettings,
        generator: np.random.Generator,
        earlier_epochs: float = 0.0,
        repeats: Integers | None = None,
    ) -> None:
        """`repeats` says, by function number, how often the batches hold each pair in an epoch."""
        self.repeats = repeats
        self.backbone, self.settings, self.generator = backbone, settings, generator
        self.earlier_epochs = earlier_epochs
        self.valid = replace(valid, reply_functions=np.full_like(valid.reply_functions, UNKNOWN))
        self.device = device_of(backbone.weights)
        self.bf16 = choose_dtype(settings.precision, self.device) == torch.bfloat16

    @property
    def weights(self) -> WeightSets:
        return {"reply": self.backbone.weights}

    def losses(self, batch: Batch, progress: Progress) -> Outcome:
        """The reply's function counts as one more token, to be told from the post."""
        shown = self.with_functions_hidden(batch)
        if self.settings.hidden_posts:
            shown = shown.without_posts(self.generator.random(len(batch)) < self.settings.hidden_posts)
        rows, weight = progress.ranks.share(len(batch))
        scale = weight / len(batch.replies.tokens)
        if len(rows) < len(batch):
            batch, shown = batch.select(rows), shown.select(rows)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            likelihood = self.backbone.likelihood(shown, self.dropout(progress), estimate=self.settings.shortlist)
        labelled = (batch.reply_functions != UNKNOWN).nonzero()[0]
        functions = likelihood.functions[labelled, batch.reply_functions[labelled] - 1].float()
        functions = functions @ torch.as_tensor(self._shares(batch)[labelled]).to(functions)
        loss = -likelihood.tokens.float().sum()
        return Outcome({"reply": (loss - functions) * scale}, {"loss": loss.item() / len(likelihood.tokens)})

    def dropout(self, progress: Progress) -> float:
        """Nothing can be overfitted before it is seen again, and until then dropout only slows learning."""
        epochs = self.earlier_epochs + progress.epochs
        return min(self.settings.dropout, _DROPOUT_PER_DOUBLING * math.log2(max(epochs, 1)))

    def validate(self, weights: WeightSets) -> dict[str, float]:
        loss = -float(token_log_probs(self.backbone.with_weights(weights["reply"]), self.valid).mean())
        return {"valid_loss": loss, "valid_perplexity": math.exp(min(loss, 700))}

    def with_functions_hidden(self, batch: Batch) -> Batch:
        """A function may be unknown when the model is used, so it trains on that value too."""
        posts, replies = self._hide(batch.post_functions, 1.0), self._hide(batch.reply_functions, self._shares(batch))
        return replace(batch, post_functions=posts, reply_functions=replies)

    def _shares(self, batch: Batch) -> Scores:
        """Repeats teach how a function is written, and must not make it seem more common than it is."""
        return np.ones(len(batch)) if self.repeats is None else 1 / self.repeats[batch.reply_functions]

    def _hide(self, functions: Integers, shares: Scores | float) -> Integers:
        hidden = self.generator.random(len(functions)) < self.settings.hidden_functions * shares
        return np.where(hidden, UNKNOWN, functions)
