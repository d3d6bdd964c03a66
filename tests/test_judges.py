import numpy as np
import pytest
import torch
import transformers
from tiny_bases import saved_base, saved_encoder

import rejoinder
from rejoinder import RejoinderError
from rejoinder.evaluation.judges import EmbeddingJudge, LanguageJudge, choose_judge, other_posts
from rejoinder.models.pretrained.language import LanguageModel
from rejoinder.models.pretrained.sentences import SentenceEncoder


@pytest.fixture(scope="module")
def language_folder(tmp_path_factory):
    return saved_base(tmp_path_factory.mktemp("language"))


@pytest.fixture(scope="module")
def language(language_folder):
    return LanguageModel(language_folder, "cpu")


@torch.no_grad()
def plain_log_probs(language, context, text):
    before, after = map(language.base.tokenizer.encode, (context, text))
    tokens = torch.tensor(before + after)
    model = transformers.AutoModelForCausalLM.from_pretrained(language.base.origin.name)
    log_probs = model(tokens[None]).logits[0, :-1].log_softmax(dim=1)
    return log_probs[torch.arange(len(tokens) - 1), tokens[1:]][-len(after) :].numpy()


def test_packed_scoring_equals_one_text_at_a_time(language):
    requests = [
        (context, text) for text in ["a", "bc", "long " * 30, "more " * 20, "a"] for context in ["x", "why not?"]
    ]
    for request, scored in zip(requests, language.score(requests), strict=True):
        np.testing.assert_allclose(scored.log_probs, plain_log_probs(language, *request), atol=1e-3)


def test_lift_counts_only_new_words_and_fluency_counts_all(language):
    post, other = "About 50 miles.", "Nice hat"
    found = LanguageJudge(language)([(post, other, reply) for reply in ["Mileage, far? nice", post, ""]])
    own, others = (plain_log_probs(language, f"A: {text}\nB:", " Mileage, far? nice") for text in (post, other))
    start, end = (len(language.base.tokenizer.encode(text)) for text in (" Mileage,", " Mileage, far"))
    new = slice(start + (language.base.tokenizer.tokenize(" far")[0] == "Ġ"), end)  # a lone space is in no word
    assert found["lift"] == pytest.approx([(own - others)[new].sum(), 0, 0], abs=1e-3) and found["lift"][0]
    assert found["fluency"][1] == pytest.approx(plain_log_probs(language, "B:", f" {post}").mean(), abs=1e-3)


def test_chinese_lift_is_a_difference_of_cosines_without_the_posts_characters(tmp_path):
    encoder = SentenceEncoder(saved_encoder(tmp_path), "cpu")

    def cosine(*texts):
        means = [encoder.model(**encoder.tokenizer(text, return_tensors="pt"))[0][0].mean(dim=0) for text in texts]
        return torch.cosine_similarity(*means, dim=0).item()

    lifts = EmbeddingJudge(encoder)([("你好吗", "猫", "你狗猫天"), ("你好吗", "猫", "你好")])["lift"]
    assert lifts == pytest.approx([cosine("狗天", "你好吗") - cosine("狗天", "猫"), 0], abs=1e-5)


def test_the_other_post_is_never_the_same_text():
    posts = ["a", "b", "a", "c", "d"]
    assert all(other != post and other in posts for post, other in zip(posts, other_posts(posts), strict=True))


def test_evaluate_judges_every_row_only_when_asked(bot, corpus_file, language_folder):
    assert "lift" not in rejoinder.evaluate(bot, data=corpus_file, limit=4, hits=False, quiet=True)[0].measures
    rows = {
        row.name: row for row in rejoinder.evaluate(bot, data=corpus_file, limit=8, judge=language_folder, quiet=True)
    }
    assert all({"lift", "fluency"} <= row.intervals.keys() for row in rows.values())
    assert rows["echo"].measures["lift"] == 0 != rows["human"].measures["lift"]


def test_a_missing_extra_or_judge_is_named(bot, corpus_file, tmp_path, monkeypatch):
    with pytest.raises(RejoinderError, match="could not be opened"):
        rejoinder.evaluate(bot, data=corpus_file, judge=str(tmp_path), quiet=True)
    monkeypatch.setattr("rejoinder.extras.find_spec", lambda _: None)
    with pytest.raises(RejoinderError, match=r"rejoinder\[pretrained\]"):
        rejoinder.evaluate(bot, data=corpus_file, judge=True)


def test_the_judge_is_no_kin_of_what_wrote_or_rewarded_the_replies(language_folder, tmp_path, monkeypatch):
    for name in ("SmolLM2-135M", "gpt2"):
        (tmp_path / name).symlink_to(language_folder)
    monkeypatch.setenv("REJOINDER_MODELS", str(tmp_path))
    for involved, judge in [("distilbert/distilgpt2", "SmolLM2-135M"), ("HuggingFaceTB/SmolLM2-135M-Instruct", "gpt2")]:
        assert choose_judge(["Hello"], None, "cpu", ["lstm", involved]).name.endswith(judge)
