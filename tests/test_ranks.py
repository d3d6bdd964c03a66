import json
import subprocess
import sys

import pytest
import ranked
import torch

import rejoinder

TORCHRUN = [
    sys.executable,
    "-m",
    "torch.distributed.run",
    "--standalone",
    "--local-addr",
    "127.0.0.1",
    "--nproc-per-node",
    "2",
]


@pytest.fixture(scope="module")
def shared(corpus_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    run = subprocess.run([*TORCHRUN, ranked.__file__, corpus_file, folder], capture_output=True, text=True, timeout=240)
    assert run.returncode == 0, run.stderr
    return folder


@pytest.mark.parametrize("name", ranked.COMPARED)
def test_two_ranks_give_the_updates_of_one(shared, corpus_file, name):
    alone, together = (
        ranked.train(corpus_file, **ranked.COMPARED[name]).model.in_pytorch(),
        rejoinder.load(shared / name).model.in_pytorch(),
    )
    torch.testing.assert_close(together.backbone.weights, alone.backbone.weights, atol=1e-6, rtol=1e-4)
    torch.testing.assert_close(together.structure, alone.structure, atol=1e-6, rtol=1e-4)
    shorter = ranked.train(corpus_file, **ranked.COMPARED[name], steps=4).model.in_pytorch()
    assert (shorter.backbone.weights["bridge"] - alone.backbone.weights["bridge"]).abs().max() > 1e-5


def test_the_command_runs_under_torchrun_and_speaks_once(corpus_file, tmp_path):
    command = ["-m", "rejoinder", "train", corpus_file, "--out", tmp_path / "bot", "--steps", "2", "--reward", "none"]
    run = subprocess.run([*TORCHRUN, *command, "--json"], capture_output=True, text=True, timeout=240, check=True)
    assert json.loads(run.stdout)["steps"] == 2 and run.stderr.count("Read 576 pairs") == 1


def test_every_objective_runs_on_two_ranks_and_resumes_exactly(shared):
    stages = {entry["stage"] for entry in rejoinder.load(shared / "whole").model.log}
    assert stages == {"likelihood", "backward", "topic", "bilinear", "match-pyramid", "reinforcement"}
    assert (shared / "stopped" / "model.json").read_text() == (shared / "whole" / "model.json").read_text()
    assert sorted(path.name for path in shared.iterdir()) == sorted([*ranked.COMPARED, "timed", "whole", "stopped"])
