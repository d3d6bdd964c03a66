"""What both experiments start from, and what they hand back."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rejoinder.api.training import reinforce, train
from rejoinder.bot import Bot
from rejoinder.corpus.batches import in_parts
from rejoinder.corpus.splits import Corpus
from rejoinder.evaluation.judges import Case, Judge
from rejoinder.evaluation.report.document import Section
from rejoinder.experiments.claims import Claim
from rejoinder.experiments.scales import Scale
from rejoinder.experiments.workspace import Workspace

_CASES_AT_ONCE = 1000


class Findings(NamedTuple):
    title: str
    facts: dict[str, str]
    claims: list[Claim]
    sections: list[Section]
    figures: dict[str, Any]  # for results.json


@dataclass(frozen=True)
class Study:
    corpus: Corpus
    scale: Scale
    steps: int | None  # for every model, in place of minutes
    seed: int
    judge: Judge | None
    space: Workspace

    def budget(self, share: float) -> dict[str, Any]:
        return {"steps": self.steps} if self.steps else {"minutes": share * self.scale.minutes}

    def trained(self, name: str, corpus: Corpus, **options: Any) -> Bot:
        return self.space.model(name, partial(self._make, partial(train, corpus, **options)))

    def reinforced(self, name: str, start: Bot, **options: Any) -> Bot:
        return self.space.model(name, partial(self._make, partial(reinforce, start, self.corpus, **options)))

    def _make(self, verb: Any, out: Path) -> None:
        verb(out=out, seed=self.seed, device=self.space.device, quiet=True)


class KeptJudge:
    """A judge whose verdicts are kept part by part, since they take minutes."""

    def __init__(self, judge: Judge, space: Workspace) -> None:
        self.judge, self.space, self.name = judge, space, judge.name

    def __call__(self, cases: Sequence[Case]) -> dict[str, np.ndarray]:
        distinct = sorted(set(cases))  # by post, which the judge then reads once
        verdicts: dict[str, list[float]] = {}
        for number, part in enumerate(in_parts(distinct, _CASES_AT_ONCE), start=1):
            key = f"verdicts {number} ({zlib.crc32(json.dumps(part).encode()):08x})"  # never those on other replies
            for name, values in self.space.once(key, partial(self._judged, part)).items():
                verdicts.setdefault(name, []).extend(values)
        places = {case: place for place, case in enumerate(distinct)}
        return {name: np.array(values)[[places[case] for case in cases]] for name, values in verdicts.items()}

    def _judged(self, cases: Sequence[Case]) -> dict[str, list[float]]:
        return {name: values.tolist() for name, values in self.judge(cases).items()}


def side_by_side(posts: Sequence[str], replies: Sequence[tuple[str, Sequence[str]]]) -> list[dict[str, str]]:
    return [{"post": post} | {name: texts[row] for name, texts in replies} for row, post in enumerate(posts)]


def updates(bot: Bot, stage: str) -> int:
    return next(entry["step"] for entry in reversed(bot.model.log) if entry["stage"] == stage)
