"""Models and baselines, measured side by side on the same held-out pairs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rejoinder.coherence.likelihood import LikelihoodScorer
from rejoinder.corpus.pairs import Pair
from rejoinder.decoding.options import Options
from rejoinder.decoding.replier import Replier
from rejoinder.evaluation.baselines import baseline_replies
from rejoinder.evaluation.intervals import Row, bootstrap
from rejoinder.evaluation.measures import Bleu, Measure, bits_per_character, perplexity, reply_measures
from rejoinder.models.model import Model


def compare(
    models: Sequence[tuple[str, Model]], train: Sequence[Pair], test: Sequence[Pair], options: Options
) -> list[Row]:
    """A row for each model, then for the human replies and the three other baselines."""
    posts, post_functions = [pair.post for pair in test], [pair.post_function for pair in test]
    bleu = Bleu([(pair.reply, *pair.references) for pair in test])

    def measured(replies: list[str]) -> dict[str, Measure]:
        return {"bleu": bleu(replies), **reply_measures(test, replies)}

    systems = []
    for name, model in models:
        replies = [found[0].text for found in Replier(model, options)(posts, post_functions)]
        systems.append((name, _likelihood_measures(model, test) | measured(replies)))
    human = [pair.reply for pair in test]
    # A human reply is not its own reference. Where the pairs have no others, the human row has no BLEU.
    others = {"bleu": Bleu([pair.references for pair in test])(human)} if all(pair.references for pair in test) else {}
    systems.append(("human", others | reply_measures(test, human)))
    systems += [(name, measured(replies)) for name, replies in baseline_replies(train, posts).items()]

    rows = bootstrap(systems, len(test))
    rows[len(models)].differences.pop("bleu", None)  # the human row has other references
    for row, (_, model) in zip(rows[1:], models[1:], strict=False):
        if model.codec.tokenizer.to_json() != models[0][1].codec.tokenizer.to_json():
            for measure in [name for name in row.differences if name.startswith("perplexity")]:
                del row.differences[measure]  # perplexities compare only under one tokenizer
    return [replace(row, bleu_signature=bleu.signature) for row in rows]


def _likelihood_measures(model: Model, test: Sequence[Pair]) -> dict[str, Measure]:
    scorer = LikelihoodScorer(model)
    prefixes = scorer.prefixes([pair._replace(reply_function=None) for pair in test])
    log_probs, tokens = np.array([scores[-1] for scores in prefixes]), [len(scores) for scores in prefixes]
    measures = {
        "perplexity": perplexity(log_probs, tokens),
        "bits_per_character": bits_per_character(log_probs, [pair.reply for pair in test]),
    }
    if any(model.codec.reply_functions.number(pair.reply_function) for pair in test):
        measures["perplexity_given_function"] = perplexity(scorer(test), tokens)
    return measures
