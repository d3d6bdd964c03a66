"""Function accuracy: the share of replies that have the function asked for."""

from collections.abc import Callable, Sequence

import numpy as np

from rejoinder.corpus.pairs import Pair
from rejoinder.evaluation.function_judges import CorpusJudges
from rejoinder.evaluation.headings import ACCURACY, BY_FUNCTION
from rejoinder.evaluation.measures import Measure, mean, ratio
from rejoinder.functions.inventory import Inventory

POSTS = 200  # for each function


def steering_measures(
    judges: CorpusJudges, functions: Sequence[str], answer: Callable[[str], list[str]]
) -> dict[str, Measure]:
    """By function, and their mean. `answer` replies to the same posts with any of them. Some may have no judge."""
    verdicts = {function: judge(answer(function)) for function in functions if (judge := judges(function))}
    measures = {BY_FUNCTION + function: mean(hits.tolist()) for function, hits in verdicts.items()}
    return {ACCURACY: mean(np.mean([*verdicts.values()], axis=0).tolist()), **measures} if verdicts else {}


def human_measures(judges: CorpusJudges, functions: Sequence[str], pairs: Sequence[Pair]) -> dict[str, Measure]:
    """How often the judge finds the function that people's replies are labelled with: a ceiling of sorts."""
    inventory = Inventory.of([pair.reply_function for pair in pairs])
    numbers, measures = inventory.numbers([pair.reply_function for pair in pairs]), {}
    for function in functions:
        if (number := inventory.number(function)) and (judge := judges(function)):
            rows = (numbers == number).nonzero()[0]
            hits = np.zeros(len(pairs))
            hits[rows] = judge([pairs[row].reply for row in rows])
            measures[BY_FUNCTION + function] = ratio(hits, numbers == number)
    return measures
