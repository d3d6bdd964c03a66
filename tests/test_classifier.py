import numpy as np

from rejoinder.corpus.batches import Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.functions.classifier import Classifier


def examples(count, seed):
    """Function 1 has token 1 before token 2 and function 2 has them the other way round, so unigrams cannot tell."""
    chance = np.random.default_rng(seed)
    functions = chance.integers(1, 3, count)
    noise = [chance.integers(3, 50, chance.integers(0, 5)).tolist() for _ in functions]
    return Sequences.of([[*start, f, 3 - f, END] for start, f in zip(noise, functions, strict=True)]), functions


def test_it_learns_word_order_from_the_labelled_replies_alone():
    replies, functions = examples(300, seed=0)
    functions[::2] = 0
    classifier = Classifier.fit(replies, functions, 2, np.random.default_rng(0))
    fresh, expected = examples(100, seed=1)
    log_probs = classifier.log_probs(fresh)
    np.testing.assert_array_equal(log_probs.argmax(axis=1) + 1, expected)
    np.testing.assert_allclose(np.exp(log_probs).sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(classifier.log_probs(fresh.select(np.array([7]))), log_probs[7:8], atol=1e-6)
