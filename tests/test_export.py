import json
import re
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from conftest import PEOPLE, THINGS
from test_cli import run  # noqa: F401
from test_docs import block

import rejoinder
from rejoinder import Bot, RejoinderError
from rejoinder.decoding.options import DECODINGS
from rejoinder.models.exported.folder import GRAPHS

MODELS = Path(__file__).parent / "models"
POSTS = [f"They prefer {thing}." for thing in THINGS]
PAIRS = [("I miss tea.", "Why tea?"), ("I miss tea.", "Why golf?"), ("We like jazz.", "jazz is fine by me.")]


def texts(bot, posts=POSTS, **options):
    return [[reply.text for reply in found] for found in bot.reply_many(posts, **options)]


def agreement(first, second):
    return np.mean([one == other for one, other in zip(first, second, strict=True)])


def exported(model, folder):
    return rejoinder.load(rejoinder.export(model, out=folder).folder)


@pytest.fixture(scope="module")
def folder(model_folder, tmp_path_factory):
    return Path(rejoinder.export(model_folder, out=tmp_path_factory.mktemp("export") / "light").folder)


@pytest.fixture(scope="module")
def light(folder):
    return rejoinder.load(folder)


@pytest.mark.parametrize("decoding", DECODINGS)
def test_every_decoding_gives_nearly_all_of_the_originals_replies(bot, light, decoding):
    options = [{"function": function, "decoding": decoding, "seed": 1} for function in (None, *bot.functions)]
    assert np.mean([agreement(texts(bot, **each), texts(light, **each)) for each in options]) > 0.85


@pytest.mark.parametrize("options", [{}, {"temperature": 1.2, "seed": 3}])
def test_a_reply_depends_on_no_neighbour_and_no_other_thread(light, options):
    posts = [*POSTS, "", "golf " * 50]
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda post: texts(light, [post], n=3, **options)[0], posts))
    assert texts(light, posts, n=3, **options) == alone


@pytest.mark.parametrize("scorer", ["coherence", "backward", "topic", "cosine"])
def test_its_scores_are_the_originals(bot, light, scorer):
    assert light.score(PAIRS, scorer=scorer) == pytest.approx(bot.score(PAIRS, scorer=scorer), rel=0.03, abs=0.05)


def test_it_chooses_among_candidates_and_keeps_to_a_least_score(bot, light):
    options = {"candidates": [f"Why {thing}?" for thing in THINGS[:6]], "n": 2}
    assert texts(light, min_score=0.5, **options) == texts(bot, min_score=0.5, **options) != texts(light, **options)
    assert light.reply(POSTS[0], min_score=1) == []


def test_evaluate_finds_the_same_perplexity_and_function_accuracy(bot, folder, corpus_file):
    original, rounded, *_ = rejoinder.evaluate([bot, folder], data=corpus_file, hits=False, limit=12, quiet=True)
    assert rounded.measures["perplexity"] == pytest.approx(original.measures["perplexity"], rel=0.02)
    assert rounded.measures["perplexity"] != original.measures["perplexity"]
    assert rounded.measures["function_accuracy"] == pytest.approx(original.measures["function_accuracy"], abs=0.01)


@pytest.mark.parametrize("weights", ["decoder", "all"])
def test_a_taught_function_is_exported(bot, tmp_path, weights):
    examples = [(f"{person} want {thing}.", f"Some {thing} by me?") for thing in THINGS[:4] for person in PEOPLE[:2]]
    taught = bot.adapt(examples, function="offer", steps=30, config={"adaptation": {"weights": weights}})
    light, options = exported(taught, tmp_path / "light"), {"function": "offer", "decoding": "greedy"}
    assert light.taught == taught.taught and all(text.startswith("Some") for (text,) in texts(light, **options))
    assert agreement(texts(light, **options), texts(taught, **options)) > 0.8
    assert not any(text.startswith("Some") for (text,) in texts(light))


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_a_model_of_every_format_exports(tmp_path, name):
    light = exported(MODELS / name, tmp_path / "light")
    assert light.reply("I want tea.", function="exclamation")[0].text == "Wow, tea! 🎉"
    if name == "format-3":  # taught after SML
        assert light.reply("I want cake.", function="offer")[0].text.startswith("Some")


def test_a_model_without_functions_or_scorers_exports(helpdesk, tmp_path):
    plain, posts = Bot(replace(helpdesk.model, scorers={})), ["my parcel is late", "the bed is cold"]
    assert texts(exported(plain, tmp_path / "light"), posts, n=2) == texts(plain, posts, n=2)


def test_an_export_of_format_1_runs_without_pytorch_and_without_telemetry():
    """It came from an SML model. No package outside the light install can be imported."""
    program = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.modules.update(dict.fromkeys(["torch", "onnx", "scipy", "sklearn", "pyarrow", "matplotlib", "transformers"]))
import rejoinder, rejoinder.cli.main, rejoinder.cli.output, rejoinder.cli.posts
bot = rejoinder.load({str(MODELS / "export-1")!r})
assert bot.reply("I want tea.", function="exclamation")[0].text == "Wow, tea! \\N{{PARTY POPPER}}"
assert bot.reply("I want cake.", function="offer")[0].text.startswith("Some")
assert bot.reply("I want tea.", decoding="mmi") and rejoinder.score([("a", "b")], model=bot)
del sys.modules["scipy"]
assert bot.reply("I miss tea.", candidates=["Why tea?"])[0].text == "Why tea?"
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
rejoinder.load({str(MODELS / "format-3")!r})
"""
    errors = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "format-3 needs the full install" in errors.splitlines()[-1], errors


def test_the_graphs_are_standard_onnx_with_int8_weights_and_run_by_themselves(folder, light):
    for name in GRAPHS.values():
        onnx.checker.check_model(folder / name, full_check=True)
        weights = [w for w in onnx.load(folder / name).graph.initializer if w.name.startswith(("embedding", "enc"))]
        assert {w.data_type for w in weights if w.name.endswith(("tokens", "output"))} == {onnx.TensorProto.INT8}
    posts, functions = light.model.codec.posts(["I miss tea."]), np.array([1])
    inputs = {"tokens": posts.tokens[:, None].astype(np.int64), "lengths": posts.lengths, "post_functions": functions}
    import onnxruntime  # after rejoinder, which turns its telemetry off

    session = onnxruntime.InferenceSession(folder / "encoder.onnx", providers=["CPUExecutionProvider"])
    np.testing.assert_allclose(
        session.run(["function_log_probs"], inputs)[0], light.model.backbone.encode(posts, functions)[1], atol=1e-5
    )


def test_the_folder_is_small_and_holds_no_training_pair(folder, model_folder):
    files = [path.read_bytes() for path in folder.iterdir()]
    assert sum(map(len, files)) < 0.3 * sum(path.stat().st_size for path in model_folder.iterdir())
    assert not any(b"fine by me" in data or b"My friends" in data for data in files)


def test_the_requirements_are_some_of_the_projects_own(folder):
    project = tomllib.loads((MODELS.parent.parent / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    listed = {line for line in (folder / "requirements.txt").read_text().splitlines() if not line.startswith("#")}
    assert set(extras["serve"]) < listed < {*project["dependencies"], *extras["serve"]}
    assert not any(re.match(r"torch|rejoinder|onnx\b", line) for line in listed)


def test_what_needs_the_original_is_refused(light, folder, corpus_file, tmp_path):
    for attempt in [
        lambda: light.adapt(PAIRS, function="new"),
        lambda: rejoinder.reinforce(folder, corpus_file, steps=1, quiet=True),
        lambda: light.save(tmp_path / "out"),
        lambda: rejoinder.export(light, out=tmp_path / "out"),
        lambda: rejoinder.export(folder, out=tmp_path / "out"),
        lambda: light.draw_attention(tmp_path / "map.png"),
        lambda: light.score(PAIRS, scorer="bilinear"),
    ]:
        with pytest.raises(RejoinderError, match="the model that it was exported from"):
            attempt()
    assert not any(tmp_path.iterdir())
    with pytest.raises(RejoinderError, match="runs on the CPU"):
        rejoinder.load(folder, device="cuda")


@pytest.mark.parametrize("name", [*GRAPHS.values(), "weights.safetensors", "tokenizer.json", "export.json"])
@pytest.mark.parametrize("is_swapped", [False, True])
def test_a_damaged_export_is_refused_by_name(folder, tmp_path, name, is_swapped, capfd):
    copy = shutil.copytree(folder, tmp_path / "light")
    data = (MODELS / "export-1" / name).read_bytes() if is_swapped else (copy / name).read_bytes()[:-50]
    if is_swapped and name in ("tokenizer.json", "export.json"):
        data = (MODELS / "tiny-base" / "tokenizer.json").read_bytes()
    (copy / name).write_bytes(data)
    with pytest.raises(RejoinderError, match=r"light\b.* (damaged|not a rejoinder)"):
        rejoinder.load(copy)
    assert not capfd.readouterr().err


def test_a_newer_export_is_refused(folder, tmp_path):
    manifest = shutil.copytree(folder, tmp_path / "light") / "export.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 2}))
    with pytest.raises(RejoinderError, match="Upgrade"):
        rejoinder.load(manifest.parent)


def test_the_command_replaces_only_its_own_folder_and_only_by_force(run, model_folder):  # noqa: F811
    shutil.copytree(model_folder, "bot")
    status, output, _ = run("export", "bot", "--out", "light")
    assert status == 0 and "rejoinder reply light" in output and "It lacks the bilinear scorer" in output
    assert run("reply", "light", "I want tea.", "--function", "exclamation")[1] == "Wow, tea! 🎉\n"
    assert "--force" in run("export", "bot", "--out", "light")[2]
    assert "never replaced" in run("export", "bot", "--out", "bot", "--force")[2]
    record = json.loads(run("export", "bot", "--out", "light", "--force", "--json")[1])
    assert (record["format"], record["bytes"]) == ("onnx", sum(f.stat().st_size for f in Path("light").iterdir()))


def test_the_example_in_the_docs_runs(model_folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model_folder, "bot")
    exec(block("exporting.md", "python"), {})
    assert capsys.readouterr().out.strip().endswith("?")
