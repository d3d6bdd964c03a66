"""The pretrained backbone, against `transformers` and `peft` run in their usual way."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import peft
import pytest
import tokenizers
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tiny import NO_BANS, NOTHING, first_state, random_batch
from tiny_bases import ARCHITECTURES, TEXTS, saved_base, tiny_pretrained

from rejoinder.corpus.batches import Batch, Sequences
from rejoinder.corpus.tokenizer import END
from rejoinder.models.backbone import Bans, Best, Draw
from rejoinder.models.pretrained import continuations
from rejoinder.models.pretrained.base import open_base
from rejoinder.models.pretrained.choosing import choose_tokens
from rejoinder.models.pretrained.lora import lora_config
from rejoinder.models.pretrained.tokenizer import BaseTokenizer

every_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES)
EVERYTHING = Best(10**6, None)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: saved_base(tmp_path_factory.mktemp(name), name) for name in ARCHITECTURES}


@pytest.fixture(scope="module")
def backbones(folders):
    return {name: tiny_pretrained(folder) for name, folder in folders.items()}


def forking_batch():
    """Posts with several replies, replies that open alike, and an empty post."""
    batch = random_batch(24, vocabulary=6)
    return replace(batch, posts=batch.posts.select(np.arange(24) % 9)).without_posts(np.arange(24) == 5)


def usual_peft(folder, backbone):
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    config = lora_config(model, 2)
    config.fan_in_fan_out = model.config.model_type == "gpt2"
    peft.inject_adapter_in_model(config, model)
    assert not peft.set_peft_model_state_dict(model, backbone.base.lora.for_peft(backbone.weights)).unexpected_keys
    return model.eval()


@every_architecture
@torch.no_grad()
def test_a_batch_gets_the_likelihoods_that_peft_gives_one_text_at_a_time(folders, backbones, architecture, monkeypatch):
    monkeypatch.setattr(continuations, "_NODES_AT_ONCE", 100)
    backbone, batch = backbones[architecture], forking_batch()
    model, tokenizer, w = usual_peft(folders[architecture], backbone), backbone.tokenizer, backbone.weights
    names = [name for layers in backbone.base.lora.stacks.values() for name in layers]
    downs, shifts, expected = [model.get_submodule(f"{name}.lora_A.default") for name in names], {}, []
    for down in downs:
        down.register_forward_hook(lambda layer, _, narrow: narrow + shifts[layer])
    for post, reply, post_function, reply_function in zip(*vars(batch).values(), strict=True):
        context, reply = tokenizer.prompt.around(tokenizer.base_ids[post[post != END]]), tokenizer.base_ids[reply]
        posts, replies = (w[f"function.{side}"] - w[f"function.{side}"][0] for side in ("posts", "replies"))
        shift = w["function.projection"] @ (posts[post_function] + replies[reply_function])
        gains = torch.tensor([0] * (len(context) - 1) + [5] + [1.5] * (len(reply) - 1))
        shifts.update(zip(downs, (gains[:, None] * shift).chunk(len(downs), dim=1), strict=True))
        log_probs = model(torch.tensor([[*context, *reply[:-1]]])).logits[0, len(context) - 1 :].log_softmax(dim=1)
        expected.append(log_probs[np.arange(len(reply)), reply])
    torch.testing.assert_close(backbone.likelihood(batch).tokens, torch.cat(expected), atol=1e-4, rtol=0)
    assert (backbone.base.model.config._attn_implementation == "rejoinder") == (architecture in ("llama", "gpt2"))


@every_architecture
def test_steps_equal_teacher_forcing_whatever_the_order_of_rows(backbones, architecture):
    backbone, batch = backbones[architecture], forking_batch()
    likelihood = backbone.likelihood(batch)
    np.testing.assert_allclose(backbone.encode(batch.posts, batch.post_functions)[1], likelihood.functions, atol=1e-4)
    state, rows, fed = first_state(backbone, batch), np.arange(len(batch)), np.full(len(batch), END)
    for place in range(batch.replies.lengths.max()):
        backbone.step(state, fed[::-1], EVERYTHING, NO_BANS)  # a step from a state leaves that state good
        state, choices = backbone.step(state, fed, EVERYTHING, NO_BANS)
        spots = batch.replies.offsets[rows] + place
        fed = batch.replies.tokens[spots]
        found = choices.log_probs[choices.tokens == fed[:, None]]
        np.testing.assert_allclose(found, likelihood.tokens[spots], atol=1e-4)
        kept = np.repeat((fed != END).nonzero()[0], 1 + (place == 1))
        state, rows, fed = backbone.reorder(state, kept), rows[kept], fed[kept]


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_second_derivatives_match_finite_differences(folders, architecture):
    backbone, batch = tiny_pretrained(folders[architecture], torch.float64), random_batch(2)
    names = [*list(backbone.adaptable)[:2], "function.replies"]

    def score(*weights):
        return backbone.with_weights(dict(zip(names, weights, strict=True))).likelihood(batch).tokens

    weights = [backbone.weights[name].clone().requires_grad_() for name in names]
    # Llama's norms round to single precision, so the step must be well above that.
    assert torch.autograd.gradgradcheck(score, weights, eps=1e-3, atol=1e-3, rtol=1e-2, fast_mode=True)


def test_bf16_is_close_to_fp32(folders, backbones):
    exact, batch = backbones["llama"], forking_batch()
    fast = tiny_pretrained(folders["llama"], torch.bfloat16)
    assert fast.origin == exact.origin and fast.base.model.config._attn_implementation == "rejoinder"
    assert 0 < (fast.likelihood(batch).tokens - exact.likelihood(batch).tokens).abs().mean() < 0.05


def test_threads_with_different_adapters_share_one_base(folders, backbones):
    adapters, batch = [tiny_pretrained(folders["llama"], scale=scale) for scale in (0.1, 0.3)] * 4, forking_batch()
    assert all(adapter.base is backbones["llama"].base for adapter in adapters)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda adapter: adapter.likelihood(batch).tokens, adapters))
    torch.testing.assert_close(together, [adapter.likelihood(batch).tokens for adapter in adapters])
    assert not torch.allclose(together[0], together[1])


def test_a_reply_longer_than_the_models_positions_is_scored_whole(tmp_path):
    backbone = tiny_pretrained(saved_base(tmp_path, "gpt2", n_positions=40))
    batch = Batch.plain(Sequences.of([[1], [2]]), Sequences.of([[3] * 100, [3, END]]))
    likelihood = backbone.likelihood(batch)
    assert likelihood.tokens.isfinite().sum() == 102 and len(likelihood.functions) == 2
    torch.testing.assert_close(likelihood.tokens[100:], backbone.likelihood(batch.select(np.array([1]))).tokens)


@given(st.integers(1, 40), st.integers(2, 700), st.integers(1, 30))
def test_the_best_tokens_are_those_of_a_full_sort(rows, size, k):
    logits = torch.randn(rows, size, generator=torch.Generator().manual_seed(size))
    bans = Bans(np.array([0]), np.arange(rows), logits.argmax(dim=1).numpy())
    expected = logits.log_softmax(dim=1).scatter(1, logits.argmax(dim=1, keepdim=True), -torch.inf)
    expected[:, 0] = -torch.inf
    choices = choose_tokens(logits, Best(k, None), bans)
    np.testing.assert_allclose(choices.log_probs, expected.sort(descending=True).values[:, :k], atol=1e-5)
    real = choices.log_probs > -np.inf
    np.testing.assert_allclose(np.take_along_axis(expected.numpy(), choices.tokens, 1)[real], choices.log_probs[real])


def test_draws_follow_the_models_probabilities(backbones):
    backbone, batch = backbones["llama"], random_batch(1)
    state, start = first_state(backbone, batch), np.array([END])
    tokens, log_probs = (part[0] for part in backbone.step(state, start, EVERYTHING, NO_BANS)[1])
    draw = Draw(np.linspace(0, 1, 4000, endpoint=False)[None], 1.0, 1.0)
    drawn = backbone.step(state, start, draw, Bans(tokens[:1], NOTHING, NOTHING))[1].tokens[0]
    expected = np.append(0, np.exp(log_probs[1:]) / (1 - np.exp(log_probs[0])))
    np.testing.assert_allclose(np.bincount(drawn, minlength=len(tokens))[tokens] / 4000, expected, atol=1e-3)


def test_the_prompt_is_the_chat_template_or_else_two_speakers(backbones):
    for name, ending in [("llama", "<|stop|>"), ("gpt2", "<|end|>")]:
        tokenizer, own = backbones[name].tokenizer, backbones[name].base.tokenizer
        post, reply = (tokenizer.base_ids[ids].tolist() for ids in tokenizer.encode(["I like tea.", "Why tea?"]))
        turns = [{"role": "user", "content": "I like tea."}, {"role": "assistant", "content": "Why tea?"}]
        text = own.apply_chat_template(turns, tokenize=False)[:-1] if name == "llama" else "A: I like tea.\nB: Why tea?"
        assert own.decode([*tokenizer.prompt.around(post), *reply, tokenizer.base_ids[END]]) == (
            text.removesuffix(ending) + ending
        )


@given(pieces=st.lists(st.text(max_size=5) | st.sampled_from(["<|stop|>", "<|end|>", "<think>", "{{ x }}", "谢🎉"])))
def test_any_text_stays_text_and_comes_back(backbones, pieces):
    text = "".join(pieces).replace("\ufffd", "")
    for tokenizer in (backbones["llama"].tokenizer, backbones["gpt2"].tokenizer):
        (tokens,) = tokenizer.encode([text])
        assert tokenizer.decode(tokens) == text
        assert not {*tokenizer.base_ids[tokens].tolist()} & {*tokenizer.base.tokenizer.added_tokens_decoder}


def test_a_special_token_that_is_also_a_word_of_the_vocabulary_stays_text(tmp_path):
    saved_base(tmp_path, "gpt2")
    pieces = [("</s>", 0.0), ("<unk>", 0.0), *((letter, -1.0) for letter in "</s>aAB:\n ")]
    backend = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, 1))
    backend.decoder = tokenizers.decoders.Fuse()
    own = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="</s>", unk_token="<unk>")
    own.save_pretrained(tmp_path)
    tokenizer = BaseTokenizer.fitted(open_base(str(tmp_path), None, torch.device("cpu"), torch.float32), ["a"])
    assert tokenizer.decode(tokenizer.encode(["a</s>"])[0]) == "a</s>"


def test_only_whole_characters_are_shown_and_no_special_token_is_written(backbones):
    tokenizer = backbones["llama"].tokenizer
    written = np.setdiff1d(np.arange(len(tokenizer)), tokenizer.unwritable)
    assert {token for tokens in tokenizer.encode(TEXTS) for token in tokens} | {END} <= {*written.tolist()}
    assert {*tokenizer.base_ids[written].tolist()} & {*tokenizer.base.tokenizer.added_tokens_decoder} == {2}
    assert tokenizer.base_ids[written].max() < len(tokenizer.base.tokenizer)
    assert tokenizer.decode(tokenizer.encode(["a谢"])[0][:-1]) == "a"
