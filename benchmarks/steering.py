"""How often a reply has the function that was asked for, by a judge that the model never sees.

python benchmarks/steering.py CORPUS MODEL [--split valid]
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus
from rejoinder.evaluation.intervals import bootstrap
from rejoinder.evaluation.measures import mean


def fit_judge(pairs: list[rejoinder.Pair]) -> Pipeline:
    """A classifier over word and character n-grams, fitted to the labels that people gave the training replies."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), min_df=5, sublinear_tf=True),
    )
    judge = make_pipeline(features, LogisticRegression(C=2, solver="saga", tol=0.01, random_state=0))
    return judge.fit([pair.reply for pair in pairs], [pair.reply_function for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    parser.add_argument("--decodings", nargs="+", default=["best", "beam"])
    arguments = parser.parse_args()
    corpus, bot = Corpus.read([arguments.corpus]), rejoinder.load(arguments.model)
    judge, pairs = fit_judge(corpus.train), spread(getattr(corpus, arguments.split), 1000)

    labels = np.array([pair.reply_function for pair in pairs])
    agreed = judge.predict([pair.reply for pair in pairs]) == labels
    recalls = {function: agreed[labels == function].mean() for function in bot.functions}
    print(json.dumps({"name": "human", "accuracy": agreed.mean(), "mean": np.mean([*recalls.values()]), **recalls}))
    for decoding in arguments.decodings:
        hits = {}
        for function in bot.functions:
            replies = bot.reply_many([pair.post for pair in pairs], function=function, decoding=decoding, seed=0)
            hits[function] = judge.predict([found[0].text for found in replies]) == function
        hits["mean"] = np.mean([*hits.values()], axis=0)
        (row,) = bootstrap([(decoding, {name: mean(values) for name, values in hits.items()})], len(pairs))
        print(json.dumps({"name": decoding, **row.measures, "interval": row.intervals["mean"], "posts": len(pairs)}))


if __name__ == "__main__":
    main()
