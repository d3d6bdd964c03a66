import errno
import json
import os
import signal
import subprocess
import sys
import time
from itertools import count, cycle

import pytest
import safetensors.numpy
import safetensors.torch
import torch
from conftest import SMALL, toy_records, write_jsonl
from tiny_bases import saved_base

import rejoinder
from rejoinder import RejoinderError
from rejoinder.models.backbone import Origin
from rejoinder.models.pretrained.backbone import Pretrained
from rejoinder.training import journal

EXAMPLES = [(f"I want {thing}.", f"Some {thing} for you?") for thing in ("tea", "rice", "soup", "cake")]
BRIEF = SMALL | {"training": {"validation_pairs": 8}, "coherence": {"posts": 4}, "meta": {"support": 2, "query": 2}}


@pytest.fixture
def stop_every(monkeypatch):
    """A checkpoint after every step, and Ctrl-C after every so many. Gives the list of those that it came after."""
    monkeypatch.setattr(journal.Journal, "is_due", lambda self: self.folder is not None)
    keep = journal.Journal.keep

    def install(steps):
        calls, stops = count(1), []

        def keep_and_stop(self, name, tree):
            keep(self, name, tree)
            if self.folder and next(calls) % steps == 0:
                stops.append(tree.get("place", name) if isinstance(tree, dict) else name)
                raise KeyboardInterrupt

        monkeypatch.setattr(journal.Journal, "keep", keep_and_stop)
        return stops

    return install


def until_done(call):
    for _ in range(100):
        try:
            return call()
        except KeyboardInterrupt:
            continue
    pytest.fail("It never finished.")


def saved(folder):
    log = [json.loads(line) | {"seconds": 0} for line in (folder / "log.jsonl").read_text().splitlines()]
    return (folder / "model.json").read_text(), log  # the former has the checksums of the rest


@pytest.fixture
def interrupted(corpus_file, tmp_path, stop_every):
    """The call of a run that was stopped in its first stage."""

    def call(corpus=corpus_file, **changes):
        return rejoinder.train(
            corpus, **{"out": tmp_path / "bot", "steps": 8, "reward": "none", "config": BRIEF} | changes
        )

    stop_every(6)
    with pytest.raises(KeyboardInterrupt):
        call()
    stop_every(1000)
    return call


def test_a_run_stopped_in_every_stage_equals_an_unbroken_one(corpus_file, tmp_path, stop_every):
    options = {"steps": 16, "method": "sml", "reward": "dual+adversarial", "config": BRIEF, "quiet": True}
    rejoinder.train(corpus_file, **options).save(tmp_path / "whole")
    stops = stop_every(3)
    until_done(lambda: rejoinder.train(corpus_file, out=tmp_path / "bot", **options))
    assert set(stops) >= {0, 1, 2, 3, 4, 5, 6, 8}  # all that take steps, and the first
    assert saved(tmp_path / "bot") == saved(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bot", "whole"]


def test_a_run_resumed_across_epochs_and_validations_equals_an_unbroken_one(corpus_file, tmp_path, stop_every):
    options = {"steps": 70, "reward": "none", "config": BRIEF, "quiet": True}
    rejoinder.train(corpus_file, **options).save(tmp_path / "whole")
    stop_every(25)
    assert until_done(lambda: rejoinder.train(corpus_file, out=tmp_path / "bot", **options)).model.log[-1]["epochs"] > 3
    assert saved(tmp_path / "bot") == saved(tmp_path / "whole")


@pytest.mark.parametrize("verb", ["reinforce", "adapt"])
def test_the_other_verbs_resume_too(bot, corpus_file, tmp_path, stop_every, verb):
    def call(**out):
        if verb == "adapt":
            return rejoinder.adapt(
                bot, EXAMPLES, function="offer", config={"adaptation": {"posts": 8, "folds": 2}}, **out
            )
        return rejoinder.reinforce(bot, corpus_file, steps=6, config={"coherence": {"posts": 4}}, quiet=True, **out)

    call().save(tmp_path / "whole")
    stops = stop_every(5)
    until_done(lambda: call(out=tmp_path / "bot"))
    assert stops and saved(tmp_path / "bot") == saved(tmp_path / "whole")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_run_goes_on_between_a_gpu_and_a_cpu(corpus_file, tmp_path, stop_every):
    devices, options = cycle(["cuda", "cpu"]), {"steps": 12, "method": "sml", "reward": "dual", "config": BRIEF}
    stop_every(4)
    bot = until_done(lambda: rejoinder.train(corpus_file, out=tmp_path / "bot", device=next(devices), **options))
    assert bot.model.summary["reinforced_steps"] == 3 and bot.reply("I want tea.")


def test_a_pretrained_model_resumes_and_only_on_its_own_base(corpus_file, tmp_path, stop_every):
    def call(**out):
        config = {"training": {"validation_pairs": 8}, "text": {"reply_window": 12}}
        return rejoinder.train(corpus_file, backbone=tmp_path / "base", steps=6, config=config, quiet=True, **out)

    saved_base(tmp_path / "base")
    call().save(tmp_path / "whole")
    stop_every(6)
    with pytest.raises(KeyboardInterrupt):
        call(out=tmp_path / "bot")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(RejoinderError, match="not the one that the run began"):
        patch.setattr(Pretrained, "origin", Origin("base", None, "another"))
        call(out=tmp_path / "bot")
    until_done(lambda: call(out=tmp_path / "bot"))
    assert saved(tmp_path / "bot") == saved(tmp_path / "whole")


def test_a_resumed_run_gets_the_minutes_that_were_left(corpus_file, tmp_path, stop_every, monkeypatch):
    clock, keep = [1000.0], journal.Journal.keep
    monkeypatch.setattr("time.monotonic", lambda: clock[0])

    def a_second_a_step(self, name, tree):
        keep(self, name, tree)
        clock[0] += 1
        if clock[0] == 1020:
            clock[0] += 3600
            raise KeyboardInterrupt

    monkeypatch.setattr(journal.Journal, "keep", a_second_a_step)
    until_done(lambda: rejoinder.train(corpus_file, out=tmp_path / "bot", minutes=0.5, reward="none", config=BRIEF))
    assert 26 <= clock[0] - 4600 <= 31


def test_a_changed_corpus_or_setting_never_resumes(interrupted, tmp_path, capsys):
    other = write_jsonl(tmp_path / "other.jsonl", [*toy_records()[:-1], {"post": "a", "reply": "b"}])
    changes = {
        "the corpus": {"corpus": other},
        "--seed": {"seed": 1},
        "--steps": {"steps": 9},
        "text.mask": {"mask": False},
        "training.rate": {"config": BRIEF | {"training": {"validation_pairs": 8, "rate": 0.02}}},
    }
    for name, change in changes.items():
        with pytest.raises(RejoinderError, match=f"differs from this one in: {name}. .*--force"):
            interrupted(**change)
    with pytest.raises(RejoinderError, match="bot is not finished"):
        rejoinder.load(tmp_path / "bot")
    assert interrupted(seed=1, force=True).model.summary["seed"] == 1
    assert "Starting again" in (said := capsys.readouterr().err) and "Resuming" not in said


def test_force_resumes_the_same_run_and_a_moved_corpus_is_the_same(interrupted, tmp_path, capsys):
    interrupted(write_jsonl(tmp_path / "moved.jsonl", toy_records()), force=True)
    assert "Resuming from step 3 of the likelihood stage" in capsys.readouterr().err


def test_a_damaged_checkpoint_is_refused_by_name(interrupted, tmp_path):
    path = tmp_path / "bot.unfinished" / "progress.checkpoint"
    whole = path.read_bytes()
    for data in (whole[:-1], whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]):
        path.write_bytes(data)
        with pytest.raises(RejoinderError, match=r"progress\.checkpoint is damaged"):
            interrupted()


@pytest.mark.parametrize("writer", ["save_file", "save"])  # of a checkpoint; of the model
def test_a_full_disk_costs_no_progress(interrupted, monkeypatch, capsys, writer):
    def full(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(RejoinderError, match="No space left"):
        patch.setattr(safetensors.torch if writer == "save_file" else safetensors.numpy, writer, full)
        interrupted()
    capsys.readouterr()
    interrupted()
    assert f"Resuming from step {3 if writer == 'save_file' else 8} " in capsys.readouterr().err


def test_somebody_elses_folder_is_not_used_for_checkpoints(corpus_file, tmp_path):
    (tmp_path / "bot.unfinished").mkdir()
    (tmp_path / "bot.unfinished" / ".notes").touch()
    with pytest.raises(RejoinderError, match="did not write it"):
        rejoinder.train(corpus_file, out=tmp_path / "bot", steps=1, force=True)
    assert (tmp_path / "bot.unfinished" / ".notes").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_real_signals_lose_nothing(corpus_file, tmp_path):
    (tmp_path / "small.toml").write_text("[model]\nembedding = 32\nencoder = 32\ndecoder = 48\n")
    eager = "from rejoinder.training import journal; journal.LONGEST_GAP = journal.SHORTEST_GAP = 0"
    program = [sys.executable, "-c", f"{eager}; from rejoinder.cli.main import main; main()"]
    command = [
        *program,
        "train",
        corpus_file,
        "--out",
        tmp_path / "bot",
        "--steps",
        "60",
        "--config",
        tmp_path / "small.toml",
    ]
    progress = tmp_path / "bot.unfinished" / "progress.checkpoint"

    def stamp():
        return progress.stat().st_mtime_ns if progress.exists() else None

    for kill, checkpoints in [(signal.SIGKILL, 15), (signal.SIGINT, 15), (signal.SIGKILL, 35)]:
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
            seen = {stamp()}
            while len(seen) <= checkpoints and run.poll() is None:
                seen.add(stamp())
                time.sleep(0.001)
            run.send_signal(signal.SIGSTOP)
            with pytest.raises(RejoinderError, match="Another run is writing"):
                rejoinder.train(corpus_file, out=tmp_path / "bot")
            run.send_signal(kill)
            run.send_signal(signal.SIGCONT)
            assert "Traceback" not in run.communicate()[1] and run.returncode in (-signal.SIGKILL, 130)
    for out in ("bot", "whole"):
        rejoinder.train(corpus_file, out=tmp_path / out, steps=60, config=SMALL, quiet=True)
    assert saved(tmp_path / "bot") == saved(tmp_path / "whole")
