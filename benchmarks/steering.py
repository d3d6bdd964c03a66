"""How often a reply has the function that was asked for, by a judge that plays no part in replying.

python benchmarks/steering.py CORPUS MODEL [--split valid] [--posts 300] [--record replies.jsonl]
"""

import argparse
import json
from pathlib import Path
from unittest import mock

import numpy as np
from judging import answers
from product import report

import rejoinder
from rejoinder.corpus.batches import spread
from rejoinder.corpus.splits import Corpus
from rejoinder.decoding import best
from rejoinder.evaluation.function_judges import CorpusJudges
from rejoinder.evaluation.intervals import bootstrap
from rejoinder.evaluation.measures import reply_measures
from rejoinder.evaluation.steering import ACCURACY, human_measures, steering_measures
from rejoinder.functions.knowledge import ENOUGH_TO_STEER

UNRANKED = "best-without-classifier"


def steered(bot: rejoinder.Bot, pairs: list[rejoinder.Pair], function: str, decoding: str) -> list[str]:
    if decoding != UNRANKED:
        return answers(bot, pairs, function=function, decoding=decoding, seed=0)
    with mock.patch.object(best, "STEERED", best.STEERED._replace(clarity_weight=0.0)):
        return answers(bot, pairs, function=function)


def spreading(bot: rejoinder.Bot, pairs: list[rejoinder.Pair], judges: CorpusJudges) -> None:
    """Three replies with no function asked: how many functions they are meant to have, and have."""
    found = bot.reply_many(pairs, n=3)
    texts = [reply.text for replies in found for reply in replies]
    verdicts = {function: judge(texts) for function in bot.functions if (judge := judges(function))}
    judged = iter([next((name for name, hits in verdicts.items() if hits[row]), None) for row in range(len(texts))])
    rows = [[(reply.function, next(judged)) for reply in replies] for replies in found]
    report(
        "three replies",
        functions_meant=np.mean([len({meant for meant, _ in row}) for row in rows]),
        functions_judged=np.mean([len({seen for _, seen in row}) for row in rows]),
        as_meant=np.mean([meant == seen for row in rows for meant, seen in row]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    parser.add_argument("--posts", type=int, default=300)
    parser.add_argument("--decodings", nargs="+", default=["best", UNRANKED, "beam"])
    parser.add_argument("--record", type=Path, help="gets the first decoding's replies, to read")
    arguments = parser.parse_args()
    corpus, bot = Corpus.read([arguments.corpus]), rejoinder.load(arguments.model)
    judges, pairs = CorpusJudges(corpus.train), spread(getattr(corpus, arguments.split), arguments.posts)
    functions = [name for name, count in bot.model.functions.counts.items() if count >= ENOUGH_TO_STEER]
    ones = np.ones(len(pairs))
    if human := {name: measure(ones) for name, measure in human_measures(judges, functions, pairs).items()}:
        report("human", mean=np.mean([*human.values()]), **human)
    for decoding in arguments.decodings:
        replies = {function: steered(bot, pairs, function, decoding) for function in functions}
        (row,) = bootstrap([(decoding, steering_measures(judges, functions, replies.__getitem__))], len(pairs))
        others = [reply_measures(pairs, texts) for texts in replies.values()]
        means = {name: np.mean([measures[name](ones) for measures in others]) for name in others[0]}
        report(decoding, posts=len(pairs), interval=row.intervals[ACCURACY], **row.measures, **means)
        if arguments.record and decoding == arguments.decodings[0]:
            lines = [
                json.dumps({"post": pair.post, "function": function, "reply": text}, ensure_ascii=False) + "\n"
                for function, texts in replies.items()
                for pair, text in zip(pairs, texts, strict=True)
            ]
            arguments.record.write_text("".join(lines), "utf-8")
    spreading(bot, pairs, judges)


if __name__ == "__main__":
    main()
