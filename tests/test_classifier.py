import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from rejoinder.corpus.batches import Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.functions.classifier import Classifier
from rejoinder.functions.detector import fit_detector
from rejoinder.functions.features import VIEWS, Features
from rejoinder.functions.fingerprints import Fingerprints, repeated_share

TOKENS = ["", " Why", " why", ".", "?", " w", "hy", *(f" word{number}" for number in range(43))]
WHY, LOWER_WHY, STOP, MARK, FIRST_WORD = 1, 2, 3, 4, 7
FEATURES = Features(TOKENS)
token_lists = st.lists(st.lists(st.integers(0, len(TOKENS) - 1), min_size=1, max_size=8), min_size=1, max_size=6)


def noise(chance, fewest=0):
    return chance.integers(FIRST_WORD, len(TOKENS), chance.integers(fewest, 5)).tolist()


def examples(count, seed):
    """Function 1 has token 1 before token 2 and function 2 has them the other way round, so unigrams cannot tell."""
    chance = np.random.default_rng(seed)
    functions = chance.integers(1, 3, count)
    return Sequences.of([[*noise(chance), f, 3 - f, END] for f in functions]), functions


def test_it_learns_word_order():
    classifier = Classifier.fit(FEATURES, *examples(1000, seed=0), np.random.default_rng(0))
    fresh, expected = examples(100, seed=1)
    log_probs = classifier.log_probs(FEATURES, fresh)
    np.testing.assert_array_equal(log_probs.argmax(axis=1), expected)
    np.testing.assert_allclose(np.exp(log_probs[:, 1:]).sum(axis=1), 1, atol=1e-5)


def test_drawing_rare_functions_more_often_leaves_their_chances_true():
    functions = np.repeat([1, 2, 1, 2], [1800, 20, 120, 60])
    texts = Sequences.of([[FIRST_WORD + (row >= 1820), END] for row in range(len(functions))])
    classifier = Classifier.fit(FEATURES, texts, functions, np.random.default_rng(0))
    matrix = FEATURES.matrix(texts, VIEWS, 64)
    expected = LogisticRegression(C=1e4).fit(matrix, functions).predict_proba(matrix)[[0, -1], 1]
    assert np.exp(classifier.log_probs(FEATURES, texts)[[0, -1], 2]) == pytest.approx(expected, rel=0.3)


@given(token_lists)
def test_a_texts_features_do_not_depend_on_its_neighbours(texts):
    together = FEATURES.matrix(Sequences.of(texts), VIEWS, 97).toarray()
    alone = [FEATURES.matrix(Sequences.of([text]), VIEWS, 97).toarray()[0] for text in texts]
    np.testing.assert_allclose(together, alone)


def test_a_detector_goes_by_what_the_examples_share_in_any_case_and_not_by_their_sign():
    chance = np.random.default_rng(0)
    taught = Sequences.of([[WHY, *noise(chance, 2), MARK, END] for _ in range(16)])
    others = Sequences.of([[*noise(chance, 2), STOP, END] for _ in range(300)])
    is_word = np.array([any(map(str.isalpha, text)) for text in TOKENS])
    detector = fit_detector(FEATURES, taught, others, is_word, chance)

    def scores(opening):
        return detector.log_probs(FEATURES, Sequences.of([[*opening, *noise(chance, 2), MARK, END] for _ in range(30)]))

    assert min(scores([WHY])[:, 1].min(), scores([LOWER_WHY])[:, 1].min()) > scores([])[:, 1].max()


@given(token_lists)
def test_fingerprints_are_a_function_of_the_letters(texts):
    def by_hand(tokens):
        letters = "".join(filter(str.isalnum, "".join(TOKENS[token] for token in tokens).lower()))
        return sum(ord(letter) * 0x9E3779B97F4A7C15 ** (place + 1) for place, letter in enumerate(letters)) % 2**64

    fingerprints = Fingerprints(TOKENS)
    found = fingerprints.of(Sequences.of(texts))
    assert found.view(np.uint64).tolist() == list(map(by_hand, texts))
    assert fingerprints.of_rows(np.array(texts[:1])) == found[0]


def test_repeated_share_counts_every_reply_that_has_a_twin():
    assert repeated_share(Sequences.of([[7], [7], [7], [7, 1], [2]])) == 3 / 5
