"""How well each scorer tells fitting replies, and whether one threshold serves all posts.

python benchmarks/scorers.py CORPUS MODEL [RATINGS.jsonl ...]

A ratings file has `post`, `reply` and `rating`. Its odd rows are reported; the even ones are for choosing settings.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import product
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.words import words
from rejoinder.evaluation.judges import other_posts
from rejoinder.settings import LEARNED_SCORERS

APPROVED = 50
THRESHOLDS = (0.5, 0.8, 0.9, 0.95, 0.99)


def calibration(chances: np.ndarray, true: np.ndarray, post_lengths: np.ndarray) -> None:
    for name, rows in {
        "short": post_lengths <= np.median(post_lengths),
        "long": post_lengths > np.median(post_lengths),
    }.items():
        bins = np.digitize(chances, [0.1, 0.3, 0.5, 0.7, 0.9])
        cells = [rows & (bins == number) for number in np.unique(bins[rows])]
        product.report(
            "calibration",
            posts=name,
            said=[chances[cell].mean() for cell in cells],
            true=[true[cell].mean() for cell in cells],
        )


def abstention(bot: rejoinder.Bot, pairs: list[rejoinder.Pair]) -> None:
    """Each list of approved replies meets the posts that they answered, and as many that they did not."""
    groups = [pairs[start :: len(pairs) // APPROVED] for start in range(len(pairs) // APPROVED)][:8]
    answered, unanswered = [], []
    for group, strangers in zip(groups, [*groups[1:], groups[0]], strict=True):
        approved = [pair.reply for pair in group]
        for pair, (reply,) in zip(group, bot.reply_many(group, candidates=approved), strict=True):
            answered.append((reply.score, reply.text == pair.reply))
        unanswered += [reply.score for (reply,) in bot.reply_many(strangers, candidates=approved)]
    scores, right = np.array(answered).T
    for threshold in (0, *THRESHOLDS):
        product.report(
            "suggestions",
            min_score=threshold,
            share_where_the_reply_is_listed=np.mean(scores >= threshold),
            of_those_right=right[scores >= threshold].mean(),
            share_where_it_is_not=np.mean(np.array(unanswered) >= threshold),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("ratings", type=Path, nargs="*")
    arguments = parser.parse_args()
    bot, pairs = rejoinder.load(arguments.model), spread(Corpus.read([arguments.corpus]).test, 2000)
    posts, replies = [pair.post for pair in pairs], [pair.reply for pair in pairs]
    contest = list(zip(posts + other_posts(posts), replies * 2, strict=True))
    true = np.arange(len(contest)) < len(pairs)
    rated = {path.stem: list(map(json.loads, path.read_text("utf-8").splitlines()))[1::2] for path in arguments.ratings}
    for name in (name for name in LEARNED_SCORERS if name in bot.model.scorers):
        scores = np.array(bot.score(contest, scorer=name))
        agreement = {
            source: spearmanr(
                bot.score([(row["post"], row["reply"]) for row in rows], scorer=name), [row["rating"] for row in rows]
            )[0]
            for source, rows in rated.items()
        }
        product.report("scorer", name=name, auc=roc_auc_score(true, scores), **agreement)
        if name == "coherence":
            calibration(expit(scores), true, np.array([len(words(post)) for post, _ in contest]))
    abstention(bot, pairs)


if __name__ == "__main__":
    main()
