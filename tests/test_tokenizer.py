import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rejoinder.corpus.fragments import Cutter
from rejoinder.corpus.pairs import Pair
from rejoinder.corpus.tokenizer import END, LONGEST_TOKEN, Tokenizer
from rejoinder.functions.inventory import Inventory
from rejoinder.models.model import Codec
from rejoinder.settings import TextSettings

TEXTS = [
    "Hello there, it's 10:30! <end> <0x41>",
    "你好，今天吃了吗？",
    "Café 😀👍🏽 ▁ok",
    "well Hello " + "a" * 99,
    "a\x1b[0m \ufffd\nb",
] * 5
TOKENIZER = Tokenizer.train(TEXTS, 300)


@given(st.text() | st.text(" ab你😀▁<>\n\t'"))
@example("<end> <0x41> <0xE4>")
@example("  two  spaces ")
@example("👨‍👩‍👧 สวัสดี مرحبا e\u0301")
def test_any_text_comes_back_whole(text):
    (tokens,) = TOKENIZER.encode([text])
    assert TOKENIZER.decode(tokens) == text
    assert END not in tokens


@given(st.lists(st.text() | st.text(" ab'’s你1.\n\t\xa0") | st.sampled_from(TEXTS), min_size=1, max_size=6))
def test_looking_fragments_up_gives_the_tokens_of_whole_texts(texts):
    assert TOKENIZER.encode([*texts, *[""] * 1000])[: len(texts)] == TOKENIZER.encode(texts)


@pytest.mark.parametrize("seed", range(3))
def test_chinese_is_cut_only_where_no_token_changes(seed, monkeypatch):
    monkeypatch.setattr("rejoinder.corpus.tokenizer._MOST_KNOWN", 500)
    chance = random.Random(seed)
    words = [*"你好吗我的天", "今天", "不知道", "哈" * 9, "'s", "’ll", "ok", "\u0301", "々", "𠮷"]
    signs = [*" ，。…'1\n😀", "!!!!!", "23"]

    def written(count, pool):
        return ["".join(chance.choices(pool, k=chance.randrange(30))) for _ in range(count)]

    tokenizer = Tokenizer.train([*written(60, words + signs), *[" ".join(words)] * 9], 60 + 40 * seed)
    texts = [*written(600, [*words, *signs, "鸟"]), *written(600, words)]  # the latter have long runs of letters
    assert tokenizer.encode(texts) == [tokenizer.encode([text])[0] for text in texts]
    assert 0 < len(tokenizer._known) <= 500


def test_fragments_end_before_a_space_and_between_characters_that_no_token_joins():
    fragments, bounds = Cutter(["今天", " a"])(["你好，今天 a b", "", "it's我", "好" * 33])
    assert (fragments, bounds) == (["你", "好", "，", "今天", " a", " b", "it's我", "好" * 33], [0, 6, 6, 7, 8])


@given(st.lists(st.text(min_size=1), min_size=1, max_size=8), st.integers(16, 200), st.booleans(), st.text())
def test_a_tokenizer_learned_from_any_texts_loses_nothing(texts, size, merges, other):
    tokenizer = Tokenizer.train(texts * 3, size, merges)
    assert [tokenizer.decode(tokens) for tokens in tokenizer.encode([*texts, other])] == [*texts, other]
    assert len(tokenizer) <= size + 257


def test_a_saved_tokenizer_is_the_same_one():
    assert Tokenizer.from_json(TOKENIZER.to_json()).encode([*TEXTS, "Ω"]) == TOKENIZER.encode([*TEXTS, "Ω"])


def test_training_is_repeatable():
    assert Tokenizer.train(TEXTS, 300).to_json() == TOKENIZER.to_json()


def test_a_first_word_is_the_same_token_as_in_mid_sentence():
    first, later = TOKENIZER.encode(["Hello", "well Hello"])
    assert first == later[-1:]


def test_writable_tokens_are_whole_printable_characters():
    pieces = [TOKENIZER.decode([token]) for token in range(1, len(TOKENIZER)) if token not in TOKENIZER.unwritable]
    assert {"你", "😀", "\n"} <= set(pieces)
    assert not any("\ufffd" in piece or "\x1b" in piece or len(piece) > LONGEST_TOKEN for piece in pieces)


def test_a_character_outside_the_sample_can_still_be_written(monkeypatch):
    monkeypatch.setattr("rejoinder.corpus.tokenizer._SAMPLE_CHARACTERS", 10)
    tokenizer = Tokenizer.train(["plain words"] * 500 + ["🦉"], 300)
    assert tokenizer.encode(["🦉"])[0][0] not in tokenizer.unwritable


def test_without_merges_each_character_is_a_token():
    assert len(Tokenizer.train(TEXTS, 300, merges=False).encode(["今天吃了吗"])[0]) == 5


@pytest.mark.parametrize(
    ("reply", "kept", "cut"), [("你好", "你好", 0), ("今天吃了吗", "今天吃", 1), ("今天吃", "今天吃", 1)]
)
def test_a_post_keeps_its_end_and_a_cut_reply_has_no_end_token(reply, kept, cut):
    tokenizer = Tokenizer.train(TEXTS, 300, merges=False)
    codec = Codec(tokenizer, Inventory({}), Inventory({}), TextSettings(post_window=2, reply_window=3))
    batch, counts = codec.batch([Pair("今天吃了吗", reply)])
    assert batch.posts.tokens.tolist() == tokenizer.encode(["了吗"])[0]
    assert batch.replies.tokens.tolist() == tokenizer.encode([kept])[0] + [END] * (1 - cut)
    assert counts == {"posts": 1, "replies": cut}
