"""Validation figures for the default and for variations on it: how the defaults and fast paths are judged.

python benchmarks/variations.py CORPUS --steps 400 "" "training.precision = 'bf16'"
"""

import argparse
import tempfile
from pathlib import Path

import product

import rejoinder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("configs", nargs="+", help="lines of TOML, separated by semicolons")
    budget = parser.add_mutually_exclusive_group(required=True)
    budget.add_argument("--steps", type=int)
    budget.add_argument("--minutes", type=float)
    arguments = parser.parse_args()
    options = ["--steps", arguments.steps] if arguments.steps else ["--minutes", arguments.minutes]
    for config in arguments.configs:
        with tempfile.TemporaryDirectory() as work:
            model = Path(work) / "model"
            product.train(arguments.corpus, model, *options, config=config.replace(";", "\n"))
            row = rejoinder.evaluate(
                model, data=arguments.corpus, split="valid", limit=2000, decoding="greedy", quiet=True
            )[0]
            figures = {name: row.measures[name] for name in ("perplexity", "bits_per_character")}
            product.report("validation", config=config, tokens_per_second=product.tokens_per_second(model), **figures)


if __name__ == "__main__":
    main()
