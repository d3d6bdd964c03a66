"""The same search for every method, on the meta-valid tasks: two ways to train it, and three rates to adapt at.

python benchmarks/few_shot_tuning.py switchboard WORK

It writes each method's best to WORK/chosen.json, for few_shot.py.
"""

import argparse
import json
from pathlib import Path

from product import report
from switchboard import Tasks, means

TRAININGS = {
    "mle": [{}, {"training": {"hidden_functions": 0.5}}],
    "maml": [{}, {"meta": {"inner_rate": 0.6}}],
    "sml": [{}, {"meta": {"inner_rate": 0.6}}],
}
RATES = (0.1, 0.2, 0.4)
DRAWS = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=3)
    arguments = parser.parse_args()
    tasks, chosen = Tasks(arguments.corpus, "valid"), {}
    for method, configs in TRAININGS.items():
        found = []
        for number, config in enumerate(configs):
            name = f"{method}-{number}"
            bot = tasks.model(arguments.work / name, method, arguments.minutes, config)
            for rate in RATES:
                runs = [tasks.trials(bot, 16, draw, config={"adaptation": {"rate": rate}}) for draw in range(DRAWS)]
                off, on = (means([tasks.figures(trials[way]) for trials, _ in runs]) for way in ("off", "on"))
                steps = means([{"steps": taught["steps"]} for _, reports in runs for taught in reports])
                perplexity = bot.model.summary["valid_perplexity"]
                report(name, rate=rate, perplexity=perplexity, **steps, accuracy_off=off["accuracy"], **on)
                found.append(((off["accuracy"] + on["accuracy"]) / 2, name, rate))
        merit, name, rate = max(found)
        chosen[method] = {"model": name, "rate": rate, "accuracy": merit}
    (arguments.work / "chosen.json").write_text(json.dumps(chosen))
    report("chosen", **chosen)


if __name__ == "__main__":
    main()
