import errno
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import SMALL, toy_records, write_jsonl

import rejoinder
from rejoinder import RejoinderError
from rejoinder.settings import LEARNED_SCORERS
from rejoinder.storage import MODEL_FOLDER


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_saved_model_replies_the_same_and_holds_no_training_pair(bot, tmp_path):
    bot.save(tmp_path / "new" / "copy")
    assert rejoinder.load(tmp_path / "new" / "copy").reply("I want tea.", n=3) == bot.reply("I want tea.", n=3)
    assert not any(b"fine by me" in data or b"My friends" in data for data in contents(tmp_path).values())


def test_a_model_is_replaced_only_by_force(bot, tmp_path):
    (tmp_path / "bot").mkdir()
    bot.save(tmp_path / "bot")
    with pytest.raises(RejoinderError, match="--force"):
        bot.save(tmp_path / "bot")
    bot.save(tmp_path / "bot", force=True)
    assert [path.name for path in tmp_path.iterdir()] == ["bot"]


@pytest.mark.parametrize("name", ["notes.txt", "model.json", "README.md"])
def test_somebody_elses_folder_is_never_replaced(bot, tmp_path, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name, tmp_path / name / "below"):
        with pytest.raises(RejoinderError, match="another --out"):
            bot.save(target, force=True)
    assert contents(tmp_path) == {tmp_path / name: b"{}"}


def test_a_file_added_to_a_model_folder_is_never_deleted(bot, tmp_path):
    bot.save(tmp_path / "bot")
    (tmp_path / "bot" / "notes.txt").touch()
    with pytest.raises(RejoinderError, match="notes"):
        bot.save(tmp_path / "bot", force=True)


@pytest.mark.parametrize("failing", ["write_text", "rename"])
def test_a_failed_write_leaves_the_old_model(bot, tmp_path, monkeypatch, failing):
    bot.save(tmp_path / "bot")
    before, real = contents(tmp_path), getattr(Path, failing)

    def fail(path, *arguments):
        if ".rejoinder-new" in str(path):
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, *arguments)

    monkeypatch.setattr(Path, failing, fail)
    with pytest.raises(RejoinderError, match="No space left"):
        bot.save(tmp_path / "bot", force=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["weights.safetensors", "tokenizer.json", "model.json"])
def test_a_damaged_model_is_refused_by_name(model_folder, tmp_path, name):
    folder = shutil.copytree(model_folder, tmp_path / "bot")
    (folder / name).write_bytes((folder / name).read_bytes()[:-50])
    with pytest.raises(RejoinderError, match=r"bot is (a damaged|not a rejoinder) model"):
        rejoinder.load(folder)


@pytest.mark.parametrize(("change", "message"), [({"version": 5}, "Upgrade"), ({"reply_functions": {}}, "do not fit")])
def test_a_newer_or_mismatched_model_is_refused(model_folder, tmp_path, change, message):
    manifest = shutil.copytree(model_folder, tmp_path / "bot") / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(RejoinderError, match=message):
        rejoinder.load(tmp_path / "bot")


def test_one_changed_byte_is_damage(model_folder, tmp_path):
    weights = shutil.copytree(model_folder, tmp_path / "bot") / "weights.safetensors"
    data = bytearray(weights.read_bytes())
    data[-100] ^= 1
    weights.write_bytes(data)
    with pytest.raises(RejoinderError, match=r"bot is a damaged model: weights\.safetensors"):
        rejoinder.load(tmp_path / "bot")


def test_a_write_killed_between_its_renames_loses_no_model(bot, model_folder, tmp_path):
    for role in ("old", "new"):
        shutil.copytree(model_folder, tmp_path / f".bot.rejoinder-{role}")
    with pytest.raises(RejoinderError, match="already holds a model"):
        bot.save(tmp_path / "bot")
    assert [path.name for path in tmp_path.iterdir()] == ["bot"] and rejoinder.load(tmp_path / "bot")


def test_a_folder_has_one_writer(bot, corpus_file, tmp_path):
    with MODEL_FOLDER.claim(tmp_path / "bot", force=False), ThreadPoolExecutor() as other:
        for write in (
            bot.save,
            lambda out: rejoinder.train(corpus_file, out=out),
            lambda out: rejoinder.prepare(corpus_file, out=out),
        ):
            with pytest.raises(RejoinderError, match="Another run is writing"):
                other.submit(write, tmp_path / "bot").result()
        bot.save(tmp_path / "other")
    bot.save(tmp_path / "bot")


def test_a_model_of_format_1_still_gives_its_replies(tmp_path):
    bot = rejoinder.load(Path(__file__).parent / "models" / "format-1")
    assert bot.reply("I want tea.", function="exclamation", decoding="greedy")[0].text == "Wow, tea! 🎉"
    assert bot.reply("I want tea.", function="exclamation")[0].text == "Wow, tea! 🎉"
    bot.save(tmp_path / "again")
    assert rejoinder.load(tmp_path / "again").reply("I want tea.", n=3) == bot.reply("I want tea.", n=3)


def test_a_model_of_format_2_still_gives_its_replies_and_scores():
    bot = rejoinder.load(Path(__file__).parent / "models" / "format-2")
    assert bot.reply("I want tea.", function="exclamation", min_score=0.5)[0].text == "Wow, tea! 🎉"
    assert bot.model.label(["Why tea?", "Wow, golf! 🎉"], "reply") == ["question.wh", "exclamation"]
    for scorer in LEARNED_SCORERS:
        assert len(set(bot.score([("I miss tea.", "Why tea?"), ("I miss tea.", "Why golf?")], scorer=scorer))) == 2


def test_a_model_of_format_3_still_gives_its_replies_and_taught_functions():
    bot = rejoinder.load(Path(__file__).parent / "models" / "format-3")
    assert bot.reply("I want tea.", function="exclamation")[0].text == "Wow, tea! 🎉"
    assert bot.reply("I want cake.", function="offer")[0].text.startswith("Some")
    assert bot.model.label(["Why tea?"], "reply") == ["question.wh"] and bot.model.structure


def test_a_model_of_format_4_still_gives_its_replies_and_masks():
    bot, older = (rejoinder.load(Path(__file__).parent / "models" / f"format-{number}") for number in (4, 3))
    assert bot.reply("I want tea.", function="exclamation")[0].text == "Wow, tea! 🎉"
    assert bot.model.settings.text.mask and not older.model.settings.text.mask


def test_function_names_stay_text_in_the_card(tmp_path):
    records = [{**record, "reply_function": "<img src=x>|[a](b)"} for record in toy_records()[:30]]
    rejoinder.train(write_jsonl(tmp_path / "a.jsonl", records), out=tmp_path / "bot", steps=1, config=SMALL, quiet=True)
    assert (
        "| &#60;img src&#61;x&#62;&#124;&#91;a&#93;&#40;b&#41; | 26 |" in (tmp_path / "bot" / "README.md").read_text()
    )
