import itertools
from collections import Counter

import numpy as np
import pytest
from conftest import toy_records, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import rejoinder
from rejoinder import Pair, RejoinderError
from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.store import BLOCK
from rejoinder.corpus.streams import shuffled_batches

short = st.text("abc", min_size=1, max_size=3)


@given(st.lists(st.builds(Pair, short, short, conversation=st.none() | short.map(str.upper)), min_size=1, max_size=80))
def test_every_pair_is_accounted_for_and_none_is_in_two_splits(pairs):
    corpus = Corpus.from_pairs("pairs", pairs)
    splits = [corpus.train, corpus.valid, corpus.test]
    assert corpus.train and corpus.counts()["read"] == len(pairs)
    assert Counter(itertools.chain(*splits)) <= Counter(pairs)
    for one, other in itertools.combinations(splits, 2):
        assert not {pair[:2] for pair in one} & {pair[:2] for pair in other}
        if len({pair.conversation or pair.post for pair in pairs}) > 2:
            assert not {pair.conversation or pair.post for pair in one} & {
                pair.conversation or pair.post for pair in other
            }


def test_a_twentieth_is_held_out_twice_whatever_the_order_of_rows():
    pairs = [Pair(f"post {n}", "reply", conversation=str(n // 5)) for n in range(1000)]
    forward, backward = Corpus.from_pairs("", pairs), Corpus.from_pairs("", pairs[::-1])
    assert forward.counts()["splits"] == {"train": 900, "valid": 50, "test": 50}
    assert set(forward.test) == set(backward.test)


def test_one_huge_conversation_stays_in_training():
    pairs = [Pair(f"post {n}", "reply", conversation=str(max(n, 900))) for n in range(1000)]
    assert len(Corpus.from_pairs("", pairs).train) >= 901


def test_a_folder_keeps_its_splits_and_their_overlap_is_reported(tmp_path):
    records = toy_records()
    write_jsonl(tmp_path / "train.jsonl", [*records[:20], records[0], {"post": "a", "reply": " "}])
    write_jsonl(tmp_path / "Dev.jsonl", records[19:25])
    (tmp_path / "test.csv").write_text("post,reply\na,b\n")
    expected = {
        "read": 28,
        "kept": 28,
        "dropped": {},
        "splits": {"train": 21, "valid": 6, "test": 1},
        "overlap": {"valid": 1},
        "incomplete": 1,
    }
    assert Corpus.read([tmp_path]).counts().items() >= expected.items()
    (tmp_path / "train.csv").write_text("post,reply\na,b\n")
    with pytest.raises(RejoinderError, match="Keep one"):
        Corpus.read([tmp_path])


def test_a_folder_without_a_validation_split_gets_one(tmp_path):
    write_jsonl(tmp_path / "train.jsonl", toy_records()[:100])
    assert Corpus.read([tmp_path]).counts()["splits"] == {"train": 95, "valid": 5, "test": 0}


def test_a_prepared_folder_is_the_same_corpus_as_its_file(corpus_file, tmp_path):
    rejoinder.prepare(corpus_file, out=tmp_path / "corpus")
    direct, prepared = Corpus.read([corpus_file]), Corpus.read([tmp_path / "corpus"])
    assert all(list(getattr(direct, split)) == list(getattr(prepared, split)) for split in ("train", "valid", "test"))


def test_pairs_that_are_split_here_never_repeat_the_users_own_splits():
    pairs = [Pair(f"post {n}", "reply") for n in range(100)]
    corpus = Corpus.from_pairs("", pairs, test=pairs[:30])
    assert not set(pairs[:30]) & {*corpus.train, *corpus.valid} and set(corpus.test) >= set(pairs[:30])
    assert corpus.counts()["read"] == 130 and not corpus.overlap


def test_a_corpus_too_large_for_memory_reads_back_from_its_temporary_file(monkeypatch):
    monkeypatch.setattr("rejoinder.corpus.store._BYTES_IN_MEMORY", 1000)
    pairs = [Pair(f"post {n}", "é😀", None, "a", ("b",), str(n // 3)) for n in range(2 * BLOCK + 5)]
    train = Corpus.from_pairs("", train=pairs, valid=[Pair("a", "b")]).train
    assert list(train) == pairs and list(train[::-7]) == pairs[::-7] and train[BLOCK] == pairs[BLOCK]


def test_the_same_posts_are_held_out_as_by_every_release():
    corpus = Corpus.from_pairs("", [Pair(f"post {n}", "reply") for n in range(40)])
    assert [pair.post for pair in (*corpus.valid, *corpus.test)] == ["post 30", "post 32", "post 8", "post 16"]


def test_the_labelled_pairs_come_first_and_a_stream_can_be_entered_anywhere():
    numbers = np.arange(100)
    sequences = Sequences.of([[1, 2]] * 100)
    whole, entered = (
        shuffled_batches(
            Batch(sequences, sequences, numbers, numbers), 20, np.random.default_rng(0), first=numbers[::5]
        )
        for _ in range(2)
    )
    seen = [batch.post_functions.tolist() for batch in itertools.islice(whole, 25)]
    assert (
        sorted(seen[0] + seen[1]) == numbers[::5].tolist() and sorted(itertools.chain(*seen[:10])) == numbers.tolist()
    )
    entered.skip_to(24)
    assert next(entered).post_functions.tolist() == seen[24]


def test_many_tokens_are_selected_in_parts(monkeypatch):
    monkeypatch.setattr("rejoinder.corpus.batches._TOKENS_AT_ONCE", 4)
    lists = [[n] * (1 + n % 11) for n in range(30)]
    assert [tokens.tolist() for tokens in Sequences.of(lists).select(np.arange(30)[::-1])] == lists[::-1]
    assert Sequences.of(lists).counts(31).tolist() == [*map(len, lists), 0]


def test_one_pair_can_be_prepared(tmp_path):
    counts = rejoinder.prepare(write_jsonl(tmp_path / "a.jsonl", toy_records()[:1]), out=tmp_path / "corpus")
    assert counts["splits"] == {"train": 1, "valid": 0, "test": 0}


@given(st.lists(st.integers(1, 30), min_size=1, max_size=60), st.integers(1, 100))
def test_an_epoch_holds_every_pair_once(lengths, tokens):
    numbers = np.arange(len(lengths))
    sequences = Sequences.of([[number] * length for number, length in enumerate(lengths)])
    batches, seen = (
        shuffled_batches(Batch(sequences, sequences, numbers, numbers), tokens, np.random.default_rng(0)),
        [],
    )
    while len(seen) < len(lengths):
        batch = next(batches)
        assert [reply.tolist() for reply in batch.replies] == [[n] * lengths[n] for n in batch.post_functions]
        seen += batch.reply_functions.tolist()
    assert sorted(seen) == numbers.tolist()
