"""Gao et al. 2020: MTL, MTL+FT, MAML and SML on tasks that training never showed."""

from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean

from rejoinder.bot import Bot
from rejoinder.evaluation.intervals import bootstrap
from rejoinder.evaluation.report import sections
from rejoinder.evaluation.report.curves import curves_section
from rejoinder.experiments.claims import contrasts
from rejoinder.experiments.few_shot import TEMPERATURE, USUAL_EXAMPLES, Trial, Trials
from rejoinder.experiments.function_tables import Curve, curve_claims, curve_section, task_section
from rejoinder.experiments.published import gao_config, merged
from rejoinder.experiments.study import Findings, Study, side_by_side
from rejoinder.experiments.task_measures import MEAN, STAND_INS, measures_by_task
from rejoinder.experiments.tasks import Tasks

MTL, TUNED, HUMAN = "MTL", "MTL+FT", "human"
NO_ATTENTION, NO_GATE = "SML without attention", "SML without gate"
ABLATIONS = (NO_ATTENTION, NO_GATE)
METHODS = {  # each one's --method, and its [meta] settings
    TUNED: ("mle", {}),
    "MAML": ("maml", {}),
    "SML": ("sml", {}),
    NO_ATTENTION: ("sml", {"attention": False}),
    NO_GATE: ("sml", {"gate": False}),
}
CONTESTS = [
    ("Fine-tuning beats MTL", TUNED, MTL),
    ("MAML beats MTL+FT", "MAML", TUNED),
    ("SML beats MAML", "SML", "MAML"),
    ("The task attention helps SML", "SML", NO_ATTENTION),
    ("The parameter gate helps SML", "SML", NO_GATE),
]
_TRAINING_SHARE = 0.1  # of the minutes, for each model; teaching takes the rest


def reproduce_functions(study: Study, tasks: Tasks) -> Findings:
    trials, bots = Trials(study, tasks), _models(study, tasks)
    # An ablation changes one thing. With a rate of its own, the gap between two rates would pass for its effect.
    rates = {name: trials.rate(bots["SML" if name in ABLATIONS else name]) for name in bots}
    draws = range(study.scale.teachings)
    whole = {MTL: [trials.trial(bots[TUNED], 0, 0, 0)]}
    whole |= {name: [trials.trial(bot, None, draw, rates[name]) for draw in draws] for name, bot in bots.items()}
    kept = {name: study.space.model(name, partial(_keep, trials, bot, rates[name])) for name, bot in bots.items()}
    replies = {name: [trial["replies"] for trial in found] for name, found in whole.items()}
    replies[HUMAN] = [[[pair.reply for pair in trials.posts[task]] for task in tasks.test]]
    measured, posts = measures_by_task(trials, replies), trials.test_posts
    rows = {task: bootstrap(list(found.items()), len(posts)) for task, found in measured.items()}
    curves = {name: _curve(trials, name, bot, rates[name], whole[name]) for name, bot in bots.items()}
    claims = [
        found
        for claim, better, worse in CONTESTS
        for found in contrasts(claim, measured[MEAN], [better], [worse], STAND_INS, len(posts))
    ]
    joined = [(name, list(chain(*first))) for name, (first, *_) in replies.items()]
    facts = {
        "Training tasks": ", ".join(tasks.training),
        "Validation tasks": ", ".join(tasks.validation) or "none",
        "Test tasks": ", ".join(
            f"{task} ({len(trials.examples(task, None, 0)):,} examples, {len(trials.posts[task])} posts)"
            for task in tasks.test
        ),
        "Rates of adaptation": ", ".join(f"{name} {rate}" for name, rate in rates.items()),
        "Decoding": f"sampled at {TEMPERATURE}" if trials.samples else "beam 5",
    }
    return Findings(
        "Structured meta-learning (Gao et al. 2020)",
        facts,
        [*claims, *curve_claims(CONTESTS[1:], curves, USUAL_EXAMPLES)],
        [
            task_section(rows),
            curve_section(curves),
            sections.attention_section([("SML", kept["SML"].model)]),
            curves_section([(name, bot.model.log) for name, bot in bots.items()]),
            sections.samples_section(posts, joined),
        ],
        {
            "tasks": {"training": tasks.training, "validation": tasks.validation, "test": tasks.test},
            "rates": rates,
            "rows": {task: list(map(asdict, found)) for task, found in rows.items()},
            "by_examples": curves,
            "replies": side_by_side(posts, joined),
        },
    )


def _models(study: Study, tasks: Tasks) -> dict[str, Bot]:
    """Each may take the same time."""
    corpus, config, bots = tasks.corpus(study.corpus.source), gao_config(study.corpus, study.scale), {}
    for name, (method, meta) in METHODS.items():
        own = merged(config, {"meta": {"tasks": tasks.training, **meta}})
        folder = MTL if name == TUNED else f"{name} untaught"
        bots[name] = study.trained(
            folder, corpus, method=method, reward="none", config=own, **study.budget(_TRAINING_SHARE)
        )
    return bots


def _keep(trials: Trials, bot: Bot, rate: float, out: Path) -> None:
    """The first teaching of every task, in one model, for people to rate."""
    for task in trials.tasks.test:
        bot = trials.taught(bot, task, None, 0, rate)
    bot.save(out)


def _curve(trials: Trials, name: str, bot: Bot, rate: float, whole: list[Trial]) -> Curve:
    """The ablations are tried with one number of examples only."""
    draws = trials.study.scale.draws
    counts = {USUAL_EXAMPLES: draws[USUAL_EXAMPLES]} if name in ABLATIONS else {0: 1, **draws}
    tried = {
        str(count): [trials.trial(bot, count, draw, rate) for draw in range(times)] for count, times in counts.items()
    }
    return {
        count: {
            "accuracy": [trials.accuracy(trial) for trial in found],
            "steps": [fmean(trial["steps"]) for trial in found],
        }
        for count, found in (tried | {"all": whole}).items()
    }
