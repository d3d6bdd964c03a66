import subprocess
import sys

import pytest
from conftest import toy_records, write_jsonl

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
import rejoinder

bot = rejoinder.train(sys.argv[1], steps=20, config={"model": {"decoder": 32}}, device="cpu", quiet=True)
print(bot.model.summary["cut_posts"], bot.model.summary["cut_replies"])
post = ("I like tea, 12 times. " * 5000)[:100_000]
print(len(bot.reply(post, n=64, decoding="sample", seed=0)))
for past in ({"post": post + "!"}, {"post": post, "n": 65}):
    try:
        bot.reply(**past)
    except rejoinder.RejoinderError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
def test_the_largest_record_post_and_request_fit_under_a_cap_on_memory_and_time(tmp_path):
    huge = "Write to a@example.com about the tea. " + "Nobody here minds it at all. " * 280_000  # just under 8 MiB
    write_jsonl(tmp_path / "train.jsonl", [*toy_records(), {"post": huge, "reply": huge}])
    write_jsonl(tmp_path / "valid.jsonl", [{"post": "I want tea!", "reply": "Why tea?"}])
    run = subprocess.run([sys.executable, "-c", CAPPED, tmp_path], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    cut, replies, too_long, too_many = run.stdout.splitlines()
    assert (cut, replies) == ("1 1", "64") and "100,000 characters" in too_long and "from 1 to 64" in too_many
