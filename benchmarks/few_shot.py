"""MTL, MTL+FT, MAML and SML on Switchboard's five meta-test tasks, after few_shot_tuning.py.

python benchmarks/few_shot.py switchboard WORK [--methods MTL+FT] [--examples 16]
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from product import report
from scipy import stats
from switchboard import RERANKING, Tasks, Trial, means

import rejoinder
from rejoinder.evaluation.judges import choose_judge, judged_measures

METHODS = {"MTL": ("mle", 0), "MTL+FT": ("mle", None), "MAML": ("maml", None), "SML": ("sml", None)}  # and the steps
DEFAULT = "default"  # MTL+FT with no setting changed, at 16 examples only
DRAWS = {"0": 1, "4": 3, "16": 5, "64": 3, "all": 1}
JUDGED_AT = "16"


def joined(replies: dict[str, list]) -> list:
    return [reply for part in replies.values() for reply in part]


def report_lift(tasks: Tasks, name: str, trials: list[Trial], record: Path, involved: Sequence[str] = ()) -> None:
    posts, replies = [pair.post for pair in joined(tasks.pairs)], [joined(trial.replies) for trial in trials]
    record.write_text("".join(json.dumps(row) + "\n" for row in zip(posts, *replies, strict=True)))
    judge = choose_judge(posts, None, "auto", involved)
    human, *lifts = (
        found["lift"](np.ones(len(posts))) for found in judged_measures(judge, posts, [joined(tasks.human), *replies])
    )
    report("lift", method=name, lift=np.mean(lifts), interval=interval(lifts), human=human)


def interval(values: list[float]) -> list[float] | None:
    """Student's 95%, over the draws of examples."""
    return list(stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))) if np.ptp(values) else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    parser.add_argument("--methods", nargs="+", choices=[DEFAULT, *METHODS], default=[DEFAULT, *METHODS])
    parser.add_argument("--examples", nargs="+", choices=DRAWS, default=DRAWS)
    arguments = parser.parse_args()
    tasks, chosen = Tasks(arguments.corpus, arguments.split), json.loads((arguments.work / "chosen.json").read_text())
    for size in arguments.examples:
        count = None if size == "all" else int(size)
        for name in arguments.methods:
            if name == DEFAULT and size != JUDGED_AT:
                continue
            method, steps = METHODS.get(name, ("mle", None))
            bot = rejoinder.load(arguments.work / ("mle-0" if name == DEFAULT else chosen[method]["model"]))
            config = None if name == DEFAULT else {"adaptation": {"rate": chosen[method]["rate"]}}
            options = {"steps": steps, "config": config}
            runs = [tasks.trials(bot, count, draw, **options) for draw in range(DRAWS[size])]
            for way in RERANKING:
                rows = [tasks.figures(trials[way]) for trials, _ in runs]
                spread = interval([row["accuracy"] for row in rows])
                report("replies", method=name, examples=size, reranking=way, interval=spread, **means(rows))
            if told := [{key: found[key] for key in ("steps", "accuracy")} for _, reports in runs for found in reports]:
                report("what adapt reported", method=name, examples=size, **means(told))
            if name == DEFAULT:
                report_lift(tasks, name, [trials["on"] for trials, _ in runs], arguments.work / f"{name}.jsonl")
        human = [tasks.figures(Trial(tasks.examples(count, draw), tasks.human)) for draw in range(DRAWS[size])]
        report("replies", method="human", examples=size, **means(human))


if __name__ == "__main__":
    main()
