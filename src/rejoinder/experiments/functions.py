"""Gao et al. 2020: MTL, MTL+FT, MAML and SML on tasks that training never showed."""

from dataclasses import asdict
from itertools import accumulate, chain, pairwise
from statistics import fmean

import numpy as np

from rejoinder.bot import Bot
from rejoinder.corpus.words import words
from rejoinder.evaluation.headings import ACCURACY, COPIES
from rejoinder.evaluation.intervals import bootstrap
from rejoinder.evaluation.judges import judged_measures
from rejoinder.evaluation.measures import Measure, mean, reply_measures
from rejoinder.evaluation.report import sections
from rejoinder.evaluation.report.curves import curves_section
from rejoinder.experiments.claims import Measured, contrasts, mean_of
from rejoinder.experiments.few_shot import USUAL_EXAMPLES, Trial, Trials
from rejoinder.experiments.function_tables import Curve, curve_claims, curve_section, task_section
from rejoinder.experiments.published import gao_config, merged
from rejoinder.experiments.study import Findings, KeptJudge, Study
from rejoinder.experiments.tasks import Tasks

MTL, TUNED, HUMAN = "MTL", "MTL+FT", "human"
NO_ATTENTION, NO_GATE = "SML without attention", "SML without gate"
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
_STAND_INS = (ACCURACY, "lift", "fluency", "distinct_2")  # for accuracy, relevance, fluency and informativeness
_SHOWN = (*_STAND_INS, COPIES, "length")


def reproduce_functions(study: Study, tasks: Tasks) -> Findings:
    trials, bots = Trials(study, tasks), _models(study, tasks)
    rates = {name: trials.rate(bot) for name, bot in bots.items()}
    whole = {MTL: trials.trial(bots[TUNED], 0, 0, 0)}
    taught: dict[str, Bot] = {}
    for name, bot in bots.items():
        whole[name], taught[name] = _taught_from_all(trials, name, bot, rates[name])
    replies = {name: trial["replies"] for name, trial in whole.items()}
    replies[HUMAN] = [[pair.reply for pair in trials.posts[task]] for task in tasks.test]
    by_task = _measured(trials, replies)
    means = {
        name: {m: mean_of([by_task[task][name][m] for task in tasks.test]) for m in by_task[tasks.test[0]][name]}
        for name in replies
    }
    posts = [pair.post for task in tasks.test for pair in trials.posts[task]]
    rows = {
        task: bootstrap(list(_plain(found).items()), len(posts))
        for task, found in {"mean of the tasks": means, **by_task}.items()
    }
    curves = {name: _curve(trials, name, bot, rates[name], whole[name]) for name, bot in bots.items()}
    claims = [
        found
        for claim, better, worse in CONTESTS
        for found in contrasts(claim, means, [better], [worse], _STAND_INS, len(posts))
    ]
    joined = [(name, list(chain(*texts))) for name, texts in replies.items()]
    facts = {
        "Training tasks": ", ".join(tasks.training),
        "Validation tasks": ", ".join(tasks.validation) or "none",
        "Test tasks": ", ".join(
            f"{task} ({len(trials.examples(task, None, 0)):,} examples, {len(trials.posts[task])} posts)"
            for task in tasks.test
        ),
        "Rates of adaptation": ", ".join(f"{name} {rate}" for name, rate in rates.items()),
        "Decoding": f"sampled at {trials.decoding['temperature']}" if "temperature" in trials.decoding else "beam 5",
    }
    return Findings(
        "Structured meta-learning (Gao et al. 2020)",
        facts,
        [*claims, *curve_claims(CONTESTS[1:], curves, USUAL_EXAMPLES)],
        [
            task_section(rows),
            curve_section(curves),
            sections.attention_section([("SML", taught["SML"].model)]),
            curves_section([(name, bot.model.log) for name, bot in bots.items()]),
            sections.samples_section(posts, joined),
        ],
        {
            "tasks": {"training": tasks.training, "validation": tasks.validation, "test": tasks.test},
            "rates": rates,
            "rows": {task: list(map(asdict, found)) for task, found in rows.items()},
            "by_examples": curves,
            "replies": [
                {"post": post} | {name: texts[row] for name, texts in joined} for row, post in enumerate(posts)
            ],
        },
    )


def _models(study: Study, tasks: Tasks) -> dict[str, Bot]:
    """Each has the same time."""
    corpus, config, bots = tasks.corpus(study.corpus.source), gao_config(study.corpus, study.scale), {}
    for name, (method, meta) in METHODS.items():
        own = merged(config, {"meta": {"tasks": tasks.training, **meta}})
        folder = MTL if name == TUNED else f"{name} untaught"
        bots[name] = study.trained(
            folder, corpus, method=method, reward="none", config=own, **study.budget(_TRAINING_SHARE)
        )
    return bots


def _taught_from_all(trials: Trials, name: str, bot: Bot, rate: float) -> tuple[Trial, Bot]:
    """The model is kept, for people to rate."""
    space = trials.study.space

    def run() -> Trial:
        trial, taught = trials.run(bot, trials.tasks.test, None, 0, rate)
        taught.save(space.folder / "models" / name, force=True)
        return trial

    return space.once(f"{name} from all examples", run), space.model(name, lambda _: run())


def _measured(trials: Trials, replies: dict[str, list[list[str]]]) -> dict[str, Measured]:
    """By task. Every measure takes weights for the posts of all tasks together, so that means can be resampled."""
    tasks, study = trials.tasks.test, trials.study
    posts = [pair.post for task in tasks for pair in trials.posts[task]]
    parts = [slice(*ends) for ends in pairwise(accumulate([len(trials.posts[task]) for task in tasks], initial=0))]
    texts = [list(chain(*by_task)) for by_task in replies.values()]
    judged = judged_measures(KeptJudge(study.judge, study.space), posts, texts) if study.judge else [{} for _ in texts]
    measured: dict[str, dict[str, dict[str, Measure]]] = {task: {} for task in tasks}
    for place, (task, part) in enumerate(zip(tasks, parts, strict=True)):
        inside = np.zeros(len(posts))
        inside[part] = 1
        examples = {tuple(words(pair.reply)) for pair in trials.examples(task, None, 0)}
        for (name, by_task), verdicts in zip(replies.items(), judged, strict=True):
            own = reply_measures(trials.posts[task], by_task[place])
            own[ACCURACY] = mean(trials.verdicts(task, by_task[place]).tolist())
            own[COPIES] = mean([tuple(words(reply)) in examples for reply in by_task[place]])
            found = {key: _on(measure, part) for key, measure in own.items()}
            found |= {key: _within(measure, inside) for key, measure in verdicts.items()}
            measured[task][name] = {key: found[key] for key in _SHOWN if key in found}
    return dict(measured)


def _on(measure: Measure, part: slice) -> Measure:
    return lambda weights: measure(weights[part])


def _within(measure: Measure, inside: np.ndarray) -> Measure:
    return lambda weights: measure(weights * inside)


def _plain(measured: Measured) -> dict[str, dict[str, Measure]]:
    return {name: dict(measures) for name, measures in measured.items()}


def _curve(trials: Trials, name: str, bot: Bot, rate: float, whole: Trial) -> Curve:
    """The ablations are tried with one number of examples only."""
    draws = trials.study.scale.draws
    counts = {USUAL_EXAMPLES: draws[USUAL_EXAMPLES]} if name in (NO_ATTENTION, NO_GATE) else {0: 1, **draws}
    tried = {
        str(count): [trials.trial(bot, count, draw, rate) for draw in range(times)] for count, times in counts.items()
    }
    return {
        count: {
            "accuracy": [
                fmean(trials.verdicts(*task).mean() for task in zip(trials.tasks.test, trial["replies"], strict=True))
                for trial in found
            ],
            "steps": [fmean(trial["steps"]) for trial in found],
        }
        for count, found in (tried | {"all": [whole]}).items()
    }
