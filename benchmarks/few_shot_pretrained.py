"""Switchboard's five meta-test tasks from 16 examples, on the pretrained backbone with no setting changed.

python benchmarks/few_shot_pretrained.py switchboard WORK [--draws 0 1]
"""

import argparse
from pathlib import Path

from few_shot import report_lift
from product import report
from switchboard import Tasks, Trial, means

from rejoinder.models.kinds import USUAL_BASE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=6)
    parser.add_argument("--draws", type=int, nargs="*", default=[0, 1])
    arguments = parser.parse_args()
    tasks = Tasks(arguments.corpus, "test")
    bot = tasks.model(arguments.work / "pretrained", "mle", arguments.minutes, {}, USUAL_BASE)
    for draw in arguments.draws:
        trials, reports = tasks.trials(bot, 16, draw, ways=["on"])
        report("replies", draw=draw, **tasks.figures(trials["on"]))
        report("human", draw=draw, **tasks.figures(Trial(trials["on"].examples, tasks.human)))
        report(
            "what adapt reported", **means([{key: found[key] for key in ("steps", "accuracy")} for found in reports])
        )
        report_lift(tasks, "pretrained", [trials["on"]], arguments.work / f"pretrained-{draw}.jsonl", [USUAL_BASE])


if __name__ == "__main__":
    main()
