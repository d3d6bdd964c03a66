"""Models and baselines, measured side by side on the same held-out pairs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rejoinder.coherence.likelihood import LikelihoodScorer
from rejoinder.corpus.batches import spread
from rejoinder.corpus.pairs import Pair
from rejoinder.evaluation.baselines import baseline_replies
from rejoinder.evaluation.function_judges import CorpusJudges
from rejoinder.evaluation.headings import ACCURACY
from rejoinder.evaluation.hits import REPLIES, Hits
from rejoinder.evaluation.intervals import Row, bootstrap
from rejoinder.evaluation.judges import Judge, judged_measures
from rejoinder.evaluation.measures import Bleu, Measure, bits_per_character, perplexity, reply_measures
from rejoinder.evaluation.steering import POSTS, human_measures, steering_measures
from rejoinder.functions.knowledge import SIDES
from rejoinder.models.model import Model


class System(NamedTuple):
    name: str
    model: Model
    answer: Callable[[Sequence[Pair], int], list[list[str]]]  # posts and n to each one's replies, best first
    steer: Callable[[Sequence[Pair], str], list[str]] | None = None  # posts and a function to a reply each


class Comparison(NamedTuple):
    systems: Sequence[System]
    rows: list[Row]  # for each system, then for the human replies and the three other baselines
    posts: list[str]
    replies: list[list[str]]  # each row's to the posts, as they were measured
    measures: list[dict[str, Measure]]  # each row's on those posts, to resample again


def compare(
    systems: Sequence[System], train: Sequence[Pair], test: Sequence[Pair], hit_posts: int, judge: Judge | None
) -> Comparison:
    posts, human = [pair.post for pair in test], len(systems)
    replies = [(system.name, [found[0] if found else "" for found in system.answer(test, 1)]) for system in systems]
    replies += [("human", [pair.reply for pair in test]), *baseline_replies(train, posts).items()]

    bleu = Bleu([(pair.reply, *pair.references) for pair in test])
    measures = [{"bleu": bleu(texts), **reply_measures(test, texts)} for _, texts in replies]
    # A human reply is not its own reference. Where the pairs have no others, the human row has no BLEU.
    if all(pair.references for pair in test):
        measures[human]["bleu"] = Bleu([pair.references for pair in test])(replies[human][1])
    else:
        del measures[human]["bleu"]
    for place, system in enumerate(systems):
        measures[place] = _likelihood_measures(system.model, test) | measures[place]
    if judge:
        for named, more in zip(measures, judged_measures(judge, posts, [texts for _, texts in replies]), strict=True):
            named.update(more)

    rows = bootstrap([(name, row) for (name, _), row in zip(replies, measures, strict=True)], len(test))
    rows[human].differences.pop("bleu", None)  # the human row has other references
    for row, system in zip(rows[1:], systems[1:], strict=False):
        if system.model.codec.tokenizer.to_json() != systems[0].model.codec.tokenizer.to_json():
            for measure in [name for name in row.differences if name.startswith("perplexity")]:
                del row.differences[measure]  # perplexities compare only under one tokenizer
    if hit_posts:
        found = Hits(train, min(hit_posts, len(test)))
        _add(rows, [(system.name, found(system.answer(found.pairs, REPLIES))) for system in systems], len(found.pairs))
    if any(system.steer and system.model.functions for system in systems):
        _add_steering(rows, systems, CorpusJudges(train), test)
    rows = [replace(row, bleu_signature=bleu.signature) for row in rows]
    return Comparison(systems, rows, posts, [texts for _, texts in replies], measures)


def _add_steering(rows: list[Row], systems: Sequence[System], judges: CorpusJudges, test: Sequence[Pair]) -> None:
    posts, measured = spread(test, POSTS), []
    for system in systems:
        asked = system.model.functions.names
        measures = steering_measures(judges, asked, partial(system.steer, posts)) if system.steer else {}
        measured.append((system.name, measures))
    _add(rows, measured, len(posts))
    for row, (_, measures) in zip(rows, measured, strict=False):
        if measures.keys() != measured[0][1].keys():
            row.differences.pop(ACCURACY, None)  # the means are over different functions
    functions = list(dict.fromkeys(name for system in systems for name in system.model.functions.names))
    _add(rows[len(systems) :], [("human", human_measures(judges, functions, test))], len(test))


def _add(rows: list[Row], measured: list[tuple[str, dict[str, Measure]]], count: int) -> None:
    """Measures on other posts than the rest are resampled apart."""
    for row, more in zip(rows, bootstrap(measured, count), strict=False):
        row.measures.update(more.measures)
        row.intervals.update(more.intervals)
        row.differences.update(more.differences)


def _likelihood_measures(model: Model, test: Sequence[Pair]) -> dict[str, Measure]:
    scorer, test = LikelihoodScorer(model), model.labelled(test, *SIDES)
    prefixes = scorer.prefixes([pair._replace(reply_function=None) for pair in test])
    log_probs, tokens = np.array([scores[-1] for scores in prefixes]), [len(scores) for scores in prefixes]
    measures = {
        "perplexity": perplexity(log_probs, tokens),
        "bits_per_character": bits_per_character(log_probs, [pair.reply for pair in test]),
    }
    if any(model.codec.reply_functions.number(pair.reply_function) for pair in test):
        measures["perplexity_given_function"] = perplexity(scorer(test), tokens)
    return measures
