import json
import subprocess
import sys

import pytest
import torch
import transformers
from conftest import write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from tiny_bases import saved_base, saved_encoder

import rejoinder
from rejoinder import RejoinderError
from rejoinder.coherence import pretrained
from rejoinder.coherence.relevance import EMPTY, tidy
from rejoinder.settings import PRETRAINED_SCORERS

PAIRS = [("I miss tea.", "Why tea?"), ("We love golf.", "Nobody here minds golf."), ("I miss tea.", "Wow, snow!")]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return {"encoder": saved_encoder(folder / "encoder"), "language_model": saved_base(folder / "language")}


@torch.no_grad()
def test_pmi_is_the_mean_gain_in_log_probability_from_the_post(models):
    model = transformers.AutoModelForCausalLM.from_pretrained(models["language_model"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(models["language_model"])

    def loss(context, reply):
        before, after = tokenizer.encode(context), tokenizer.encode(f" {reply}")
        return model(torch.tensor([before + after]), labels=torch.tensor([[-100] * len(before) + after])).loss.item()

    expected = [loss("B:", reply) - loss(f"A: {post}\nB:", reply) for post, reply in PAIRS]
    assert rejoinder.score(PAIRS, scorer="pmi", **models) == pytest.approx(expected, abs=0.03)  # it may use bf16


@torch.no_grad()
def test_embedding_is_the_cosine_of_mean_states(models):
    model = transformers.AutoModel.from_pretrained(models["encoder"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(models["encoder"])
    means = [[model(**tokenizer(text, return_tensors="pt"))[0].mean(dim=1) for text in pair] for pair in PAIRS]
    expected = [torch.cosine_similarity(*pair).item() for pair in means]
    assert rejoinder.score(PAIRS, scorer="embedding", **models) == pytest.approx(expected, abs=1e-5)


def test_a_post_in_another_language_gets_the_multilingual_encoder(models, tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "ENGLISH_ENCODER", models["encoder"])
    monkeypatch.setattr(pretrained, "MULTILINGUAL_ENCODER", saved_encoder(tmp_path))
    scorer = pretrained.EmbeddingScorer("auto", "cpu")
    scorer([rejoinder.Pair("How are you?", "你好")])
    assert scorer.used == [models["encoder"]]
    scorer([rejoinder.Pair("你好吗", "Fine")])
    assert scorer.used == [models["encoder"], str(tmp_path)]


@pytest.mark.parametrize("scorer", PRETRAINED_SCORERS)
def test_every_row_gets_a_finite_score_of_its_own(models, scorer):
    pairs = [*PAIRS, ("", "Why?"), ("Why?", ""), ("?", "🎉"), ("a " * 50_000, "b " * 50_000), ("<|stop|>", "<|end|>")]
    together = rejoinder.score(pairs, scorer=scorer, **models)
    assert together == pytest.approx([rejoinder.score([pair], scorer=scorer, **models)[0] for pair in pairs], abs=0.1)
    assert all(map(torch.isfinite, torch.tensor(together))) and rejoinder.score([], scorer=scorer, **models) == []


def test_relevance_is_the_default_ignores_how_a_text_is_spaced_and_discounts_an_echo(models):
    post = "I don't know, we love golf."
    pairs = [(post, "Why golf?"), ("i do n't know , we love golf .", "why golf ?"), (post, post), (post, " ")]
    clean, spaced, echo, empty = rejoinder.score(pairs, **models)
    assert clean == spaced == pytest.approx(rejoinder.score(pairs[:1], scorer="relevance", **models)[0], abs=0.1)
    assert empty == EMPTY < echo < -1.99
    assert rejoinder.score([(post, f"{post} Who told those kids about some rice or maths?")], **models)[0] < -1.99


@given(st.text("ai m'’.,?\n"))
def test_tidying_changes_only_spaces_case_and_apostrophes(text):
    assert "".join(tidy(text).lower().split()).replace("’", "'") == "".join(text.split()).replace("’", "'")


def test_the_command_scores_without_a_model(models, tmp_path):
    file = write_jsonl(tmp_path / "pairs.jsonl", [{"post": post, "reply": reply} for post, reply in PAIRS])
    options = ["--encoder", models["encoder"], "--language-model", models["language_model"], "--json"]
    output = subprocess.check_output([sys.executable, "-m", "rejoinder", "score", file, *options])
    scores = [json.loads(line)["score"] for line in output.splitlines()]
    assert scores == pytest.approx(rejoinder.score(PAIRS, **models), abs=0.1)


def test_an_lstm_is_rewarded_by_them_and_they_may_then_not_judge_it(models, bot, corpus_file):
    options = {"reward": "pmi+embedding", "steps": 2, "config": {"coherence": models}, "quiet": True}
    rewarded = rejoinder.reinforce(bot, corpus_file, **options)
    assert rewarded.score(PAIRS, scorer="pmi") == rejoinder.score(PAIRS, scorer="pmi", **models)
    with pytest.raises(RejoinderError, match="cannot judge"):
        rejoinder.evaluate(rewarded, data=corpus_file, judge=models["language_model"], quiet=True)


def test_a_scorer_that_cannot_run_says_what_it_needs(monkeypatch, corpus_file):
    with pytest.raises(RejoinderError, match="Give it --model"):
        rejoinder.score(PAIRS, scorer="cosine")
    monkeypatch.setattr("rejoinder.extras.find_spec", lambda _: None)
    for options in ({"backbone": "some/model"}, {"reward": "pmi"}):
        with pytest.raises(RejoinderError, match=r"rejoinder\[pretrained\]"):
            rejoinder.train(corpus_file, **options)
    with pytest.raises(RejoinderError, match=r"rejoinder\[pretrained\]"):
        rejoinder.score(PAIRS)
