"""Teaching a model one function from examples: where to start, and how many steps to take."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
import torch
from torch import Tensor

from rejoinder.corpus.batches import Batch, Sequences, spread_rows
from rejoinder.corpus.streams import random_batches
from rejoinder.errors import Diverged
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.detector import fit_detector
from rejoinder.functions.fingerprints import repeated_share
from rejoinder.functions.inventory import UNKNOWN
from rejoinder.functions.knowledge import ENOUGH_TO_STEER
from rejoinder.models.adaptation import Adaptation, changes_to
from rejoinder.models.backbone import device_of
from rejoinder.models.model import Model
from rejoinder.models.scoring import token_log_probs
from rejoinder.models.tasks import Weights, starting_weights
from rejoinder.training.descent import Descent
from rejoinder.training.journal import PROGRESS, Journal
from rejoinder.training.policy import draw_replies
from rejoinder.training.trees import copied

_MOST_COMPARED = 32  # examples, to find the relatives
_MOST_DETECTED = 500
_LONGEST_DRAW = 32
_CHECKS = (4, 6, 9, 13, 18, 24, 32, 44, 60, 80, 110)  # steps
_COPY_CREDIT = 0.45  # about what the strict detector gives a good new reply
_ALIKE = 0.6  # shared words, as a share of all the words of two replies
_PATIENCE = 3  # checks
_ENOUGH = 0.3  # of plain draws; `best` picks among many

Trial = tuple[float, int, Weights]  # how well it did, and its step


def drawn_replies(model: Model, posts: Batch, functions: np.ndarray, generator: np.random.Generator) -> Batch:
    longest = min(_LONGEST_DRAW, model.codec.text.reply_window)
    asked = replace(posts, reply_functions=functions)
    return draw_replies(model.backbone, asked, generator.random((len(posts), longest)))


def other_replies(model: Model, name: str, posts: Batch, generator: np.random.Generator) -> Batch:
    """What the model says with its other functions. Rare ones come more often than in training, to be told apart."""
    inventory = model.codec.reply_functions
    chances = np.sqrt([inventory.unlabelled, *inventory.counts.values()])
    chances[inventory.number(name)] *= not inventory.number(name)
    chances[UNKNOWN] += not chances.any()
    return drawn_replies(model, posts, generator.choice(len(chances), len(posts), p=chances / chances.sum()), generator)


class Teacher:
    def __init__(self, model: Model, name: str, others: Batch, trials: Batch, seed: int, journal: Journal) -> None:
        """`others` holds replies with other functions, and `trials` posts to try the function on."""
        self.model, self.name, self.others, self.trials = model, name, others, trials
        self.seed, self.journal = seed, journal
        self.number = model.codec.reply_functions.number(name)

    def teach(self, examples: Batch, steps: int | None, attempt: int = 0) -> tuple[Adaptation, int]:
        """Also give the number of steps, which is chosen here if it is None. Each `attempt` has its own draws."""
        generator = np.random.default_rng([self.seed, attempt])
        codec, examples = self.model.codec, replace(examples, reply_functions=np.full(len(examples), self.number))
        prints, length = codec.fingerprints.of(examples.replies), float(examples.replies.lengths.mean())
        taught = Adaptation(
            self.name,
            {},
            self._detector(examples, generator),
            np.unique(prints),
            repeated_share(examples.replies),
            length,
        )
        tried: list[Trial] = []
        path = self._descent(examples, attempt, tried, generator)
        if steps is None:
            steps, weights = self._best_stop(path, taught, examples, tried)
        else:
            weights = next(weights for step, weights in path if step == steps)
        changes = changes_to(self.model.backbone, weights)
        if not all(change.isfinite().all() for change in changes.values()):
            raise Diverged("Teaching diverged: its weights are not finite numbers. Lower adaptation.rate.")
        return replace(taught, changes=changes), steps

    def _detector(self, examples: Batch, generator: np.random.Generator) -> Classifier | None:
        """None where training had enough pairs with the function, and more than there are examples."""
        codec = self.model.codec
        if codec.reply_functions.counts.get(self.name, 0) >= max(ENOUGH_TO_STEER, len(examples)):
            return None
        shown = examples.replies.select(spread_rows(len(examples), _MOST_DETECTED))
        return fit_detector(codec.features, shown, self.others.replies, codec.stems.is_word, generator)

    def _descent(
        self, examples: Batch, attempt: int, tried: list[Trial], generator: np.random.Generator
    ) -> Iterator[tuple[int, Weights]]:
        """The weights after each step, from the last checkpoint on. The caller's `tried` is kept with them."""
        descent = Descent(self.model.backbone, self.model.settings.adaptation)
        weights, batches = self._start(examples), random_batches(examples, descent.settings.batch, generator)
        if (saved := self.journal.recall(PROGRESS)) and saved["attempt"] == attempt:
            saved = copied(saved, device_of(weights))
            weights, tried[:] = saved["weights"], saved["tried"]
            batches.skip_to(saved["step"])
        for step in count(batches.taken):
            if self.journal.is_due():
                self.journal.keep(PROGRESS, {"attempt": attempt, "step": step, "weights": weights, "tried": tried})
            yield step, weights
            tracked = {name: weight.detach().requires_grad_() for name, weight in weights.items()}
            weights = {name: weight.detach() for name, weight in descent.step(tracked, next(batches)).items()}

    def _start(self, examples: Batch) -> Weights:
        model, examples = self.model, examples.select(spread_rows(len(examples), _MOST_COMPARED))
        functions = np.arange(1 + len(model.codec.reply_functions))
        embeddings = torch.stack([self._mean_embedding(examples, function) for function in functions.tolist()])
        wanted = torch.as_tensor(self._kinship(examples, functions)).to(embeddings) @ embeddings
        which, tasks = model.settings.adaptation.weights, model.knowledge.tasks
        return starting_weights(model.backbone, which, model.structure, tasks, wanted, embeddings[self.number])

    def _mean_embedding(self, examples: Batch, function: int) -> Tensor:
        functions = np.full(len(examples), function)
        return self.model.backbone.task_embeddings(examples.post_functions, functions).mean(dim=0)

    def _kinship(self, examples: Batch, functions: np.ndarray) -> np.ndarray:
        """The relatives: each function's share, by how likely it makes the examples' replies."""
        repeated = examples.select(np.tile(np.arange(len(examples)), len(functions)))
        log_probs = token_log_probs(
            self.model.backbone, replace(repeated, reply_functions=functions.repeat(len(examples)))
        )
        means = log_probs.reshape(len(functions), -1).sum(axis=1) / len(examples)
        return np.exp(means - np.logaddexp.reduce(means))

    def _best_stop(
        self, path: Iterator[tuple[int, Weights]], taught: Adaptation, examples: Batch, tried: list[Trial]
    ) -> tuple[int, Weights]:
        """Further steps make replies follow the post less, so stop as soon as enough of them have the function."""
        epoch = len(examples) // self.model.settings.adaptation.batch
        checks = [step for step in _CHECKS if step >= min(epoch, _CHECKS[-1])]
        compared = examples.replies.select(spread_rows(len(examples), _MOST_DETECTED))
        for step, weights in path:
            if step in checks:
                latest = self._success(weights, taught, compared), step, weights
                tried[:] = [max([*tried, latest], key=lambda trial: trial[0])]
                success, best_step, best = tried[0]
                stale = checks.index(step) - checks.index(best_step) >= _PATIENCE and success > _ENOUGH / 2
                if success >= _ENOUGH or stale or step == checks[-1]:
                    break
        return best_step, best

    def _success(self, weights: Weights, taught: Adaptation, examples: Sequences) -> float:
        """The share of draws that have the function. Near copies count only as often as examples are alike."""
        model = replace(self.model, backbone=self.model.backbone.with_weights(weights))
        same_luck, functions = np.random.default_rng(0), np.full(len(self.trials), self.number)
        replies = drawn_replies(model, self.trials, functions, same_luck).replies
        copies = self._alike(replies, examples).any(axis=1)
        usual = (self._alike(examples, examples).sum(axis=1) > 1).mean()
        chances = np.exp(model.clarity(taught, replies))
        return float((chances * ~copies).mean() + min(copies.mean(), usual) * _COPY_CREDIT)

    def _alike(self, replies: Sequences, examples: Sequences) -> np.ndarray:
        """(replies, examples): whether the two share most of their words."""
        ones, others = (self.model.codec.stems.said_in(texts) for texts in (replies, examples))
        used = others.any(axis=0)
        shared = ones[:, used].astype(np.float32) @ others[:, used].T.astype(np.float32)
        return shared >= _ALIKE * (ones.sum(axis=1)[:, None] + others.sum(axis=1) - shared)
