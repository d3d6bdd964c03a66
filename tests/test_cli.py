import io
import json
import shlex
import subprocess
import sys

import pytest
from conftest import toy_records, write_jsonl

from rejoinder.cli.main import main
from rejoinder.corpus import demo
from rejoinder.release import VERSION


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.argv", ["rejoinder", *map(str, arguments)])
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_prepare_train_reply_and_evaluate(run, corpus_file, tmp_path):
    status, output, _ = run("prepare", corpus_file, "--out", "corpus", "--json")
    (counts,) = records(output)
    assert (status, counts["read"], counts["kept"], counts["dropped"]) == (0, 576, 576, {})
    assert counts["splits"] == {"train": 518, "valid": 29, "test": 29}

    (tmp_path / "small.toml").write_text("[model]\ndecoder = 32\n")
    status, output, progress = run("train", "corpus", "--out", "bot", "--steps", 30, "--config", "small.toml", "--json")
    assert (status, records(output)[0]["steps"]) == (0, 30) and "Training 100%" in progress

    (answer,) = records(run("reply", "bot", "I want tea.", "-n", 3, "--json")[1])
    assert (
        answer["post"] == "I want tea."
        and [list(reply) for reply in answer["replies"]] == [["text", "function", "score"]] * 3
    )

    rows = records(run("evaluate", "bot", "--data", "corpus", "--json")[1])
    assert [row["name"] for row in rows] == ["bot", "human", "commonest", "echo", "nearest"]
    low, high = rows[0]["intervals"]["perplexity"]
    assert low < rows[0]["measures"]["perplexity"] < high
    table = run("evaluate", "bot", "--data", "corpus")[1]
    assert f"{rows[0]['measures']['bits_per_character']:.3f}" in table and "…" not in table
    assert "top-10 share: stock replies" in table and "too narrow to rely on" in table


def test_reinforce_score_and_choose(run, model_folder, corpus_file, tmp_path):
    status, output, progress = run("reinforce", model_folder, corpus_file, "--out", "new", "--steps", 3, "--json")
    assert (status, records(output)[0]["reward"]) == (0, "coherence")
    assert all(figure in progress for figure in ("reward", "KL", "entropy", "length", "distinct-2", "tied"))

    (tmp_path / "pairs.csv").write_text("post,reply\nI miss tea.,Why tea?\nI miss tea.,\nI miss tea.,Why tea?\n")
    first, empty, again = records(run("score", "pairs.csv", "--model", "new", "--json")[1])
    assert first == pytest.approx(again) and first["reply"] == "Why tea?" and first["score"] > empty["score"]
    assert run("score", "pairs.csv", "--model", "new", "--scorer", "cosine")[1].count("I miss tea.") == 3

    (tmp_path / "approved.txt").write_text("Why tea?\n\nWhy golf?\n")
    choose = ("reply", "new", "--candidates", "approved.txt", "--min-score", 0.5)
    assert run(*choose, typed="I miss golf.\nI miss snow.\nI miss tea.\n")[1] == "Why golf?\n\nWhy tea?\n"
    assert records(run(*choose, "I miss snow.", "--json")[1]) == [{"post": "I miss snow.", "replies": []}]


def test_label_prints_every_row_and_the_counts(run, tmp_path):
    (tmp_path / "a.txt").write_text("is it far\n\nis it far\n别熬夜了\n", "utf-8")
    status, output, counts = run("label", "a.txt", "--json")
    assert status == 0 and "question.yes-no" in counts and "50.0%" in counts
    assert records(output) == [
        {"text": "is it far", "function": "question.yes-no"},
        {"text": "", "function": None},
        {"text": "is it far", "function": "question.yes-no"},
        {"text": "别熬夜了", "function": "imperative.dissuade"},
    ]
    assert run("label", "a.txt")[1].startswith("question.yes-no\tis it far\n")
    assert run("label", "a.txt", "--out", "b.jsonl")[1] == counts
    assert records((tmp_path / "b.jsonl").read_text("utf-8")) == records(output)


def test_adapt_then_reply_and_evaluate(run, model_folder, corpus_file, tmp_path):
    rows = "".join(f"I want {thing}.;Who told you about {thing}, really?\n" for thing in ("tea", "rice", "jazz"))
    (tmp_path / "doubts.csv").write_text(f"Post;Reply\n{rows}")
    status, output, _ = run("adapt", model_folder, "doubts.csv", "--function", "doubt", "--out", "new")
    assert status == 0 and "from 3 examples" in output and "copy an example" in output
    advised = shlex.split(output.partition("Talk to it: rejoinder")[2])
    assert len(run(*advised, typed="I want cake.\n")[1].split("\n")) == 3 + 2  # an empty line ends a post's replies
    assert (
        records(run("reply", "new", "I want cake.", "--function", "doubt", "--json")[1])[0]["replies"][0]["function"]
        == "doubt"
    )
    again = ("adapt", "new", "doubts.csv", "--function", "other", "--out", "new", "--force", "--data", corpus_file)
    (report,) = records(run(*again, "--json")[1])
    assert (report["posts_from"], report["functions"][-2:]) == ("data", ["doubt", "other"])
    status, table, _ = run("evaluate", "new", "--data", corpus_file, "--no-hits", "--heat-map", "map.png")
    assert status == 0 and "function accuracy" in table and "question.wh" in table and (tmp_path / "map.png").exists()


def test_a_typed_post_with_no_reply_or_a_files_name_gets_a_remark(run, model_folder, tmp_path):
    (tmp_path / "approved.txt").write_text("Why golf?\n")
    choose = ("reply", model_folder, "--candidates", "approved.txt", "--min-score", 0.9)
    status, output, remark = run(*choose, "I miss snow.")
    assert (status, output) == (0, "\n") and "No reply scores 0.9 or more" in remark
    assert run(*choose, typed="I miss snow.\n") == (0, "\n", "")
    assert "--input approved.txt" in run("reply", model_folder, "approved.txt")[2]
    assert run("reply", model_folder, "tea " * 2000)[::2] == (0, "")  # too long for a file's name


def test_every_command_takes_several_files(run, model_folder, tmp_path):
    for side, name in (("post", "posts.txt"), ("reply", "replies.txt")):
        (tmp_path / name).write_text("".join(record[side] + "\n" for record in toy_records()[:40]))
    files = ["posts.txt", "replies.txt"]
    status, output, progress = run("train", *files, "--out", "bot", "--steps", 1, "--reward", "none", "--json")
    assert (status, records(output)[0]["train_pairs"]) == (0, 36) and "train posts.txt replies.txt --out" in progress
    assert len(records(run("score", *files, "--model", model_folder, "--json")[1])) == 40
    taught = run("adapt", model_folder, *files, "--function", "new", "--steps", 0, "--out", "bot2", "--json")
    assert records(taught[1])[0]["examples"] == 40
    measured = run("evaluate", "bot", "--data", files[0], "--data", files[1], "--no-hits", "--no-steering", "--json")
    assert records(measured[1])[0]["count"] == 2


def test_every_input_row_is_answered_in_order(run, model_folder, tmp_path):
    things = ["tea", "golf", "tea", "snow"]
    posts = "".join(f"We enjoy {thing}.\n" for thing in things)
    (tmp_path / "posts.txt").write_text(posts)
    write_jsonl(tmp_path / "posts.jsonl", [{"post": post} for post in posts.splitlines()])
    expected = "".join(f"Wow, {thing}! 🎉\n" for thing in things)
    for source in (["--input", "posts.txt"], ["--input", "posts.jsonl"], []):
        assert run("reply", model_folder, "--function", "exclamation", *source, typed=posts) == (0, expected, "")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train missing.csv --out new", "missing.csv: no such file"),
        ("train empty.csv --out new", "empty.csv holds no pairs"),
        ("train broken.jsonl --out MODEL --force", "broken.jsonl, line 2"),
        ("train columns.csv --out new", '"customer", "staff"'),
        ("train few.jsonl --out new", "too few pairs"),
        ("train . --out new", "broken.jsonl, line 2"),
        ("train few.jsonl --out few.jsonl --force", "is a file"),
        ("train few.jsonl --out MODEL", "--force"),
        ("prepare few.jsonl --out MODEL --force", "never replaced"),
        ("prepare few.jsonl --out new --format xml", "not a format"),
        ("reply MODEL hello --function sonnet", "The model knows: "),
        ("reply MODEL --function sonnet", "The model knows: "),
        ("reply nowhere hello -n 0", "from 1 to 64"),
        ("reply MODEL --input missing.txt", "missing.txt: No such file"),
        ("reply MODEL --input empty.csv", "holds no posts"),
        ("reply MODEL hello --input few.jsonl", "not both"),
        ("reply MODEL hello --candidates empty.csv", "holds no replies"),
        ("reply MODEL hello --candidates columns.csv", 'none is "reply"'),
        ("reply MODEL hello --candidates tabs.txt", "look like pairs"),
        ("reinforce MODEL few.jsonl --out new", "too few pairs"),
        ("reinforce MODEL few.jsonl --out MODEL", "--force"),
        ("train few.jsonl --out new --reward bleu", "Choose from auto"),
        ("score empty.csv --model MODEL", "holds no pairs"),
        ("score few.jsonl --model MODEL --scorer bleu", "Choose from coherence"),
        ("label empty.csv", "holds no text"),
        ("label columns.csv", 'none is "text", "post" or "reply"'),
        ("label few.jsonl --out few.jsonl --force", "is the file being read"),
        ("label few.jsonl --out empty.csv", "--force"),
        ("label few.jsonl --out new.xlsx", "must end in"),
        ("adapt MODEL empty.csv --function apology --out new", "empty.csv holds no pairs"),
        ("adapt MODEL few.jsonl --function apology --out MODEL", "--force"),
        ("evaluate MODEL --data few.jsonl --heat-map few.jsonl --force", "must end in .png"),
        ("adapt few.jsonl few.jsonl --function apology --out new", "it is a file"),
        ("reply . hello", "not a rejoinder model"),
        ("evaluate nowhere --data few.jsonl", "no such folder"),
    ],
)
def test_a_mistake_gets_one_message_and_harms_nothing(run, model_folder, tmp_path, command, message):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "tabs.txt").write_text("How are you?\tFine.\n")
    (tmp_path / "broken.jsonl").write_text('{"post": "a", "reply": "b"}\n{"post": \n')
    (tmp_path / "columns.csv").write_text("id,customer,staff\n1,a,b\n")
    write_jsonl(tmp_path / "few.jsonl", toy_records()[:5])

    def files():
        return {path: path.read_bytes() for folder in (tmp_path, model_folder) for path in folder.iterdir()}

    before = files()
    status, output, error = run(*(model_folder if word == "MODEL" else word for word in command.split()))
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert error.startswith("error: ") and message in error
    assert files() == before


def test_the_demo_trains_on_the_public_corpus_and_shows_replies(run, monkeypatch):
    some = dict(list(demo.conversations().items())[:60])
    monkeypatch.setattr(demo, "conversations", lambda: some)
    status, output, _ = run("demo", "--out", "demo", "--minutes", 0.04)
    assert status == 0 and all(shown in output for shown in ("nearest", "before:", "after:", "--function question"))
    assert run("reply", "demo", "Hello")[1].strip()


def test_the_version_is_shown(run):
    assert run("--version") == (0, f"rejoinder {VERSION}\n", "")


def test_help_loads_no_heavy_library():
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rejoinder", "--help"], capture_output=True, text=True, check=True
    )
    assert all(
        command in shown.stdout
        for command in ("demo", "prepare", "label", "train", "adapt", "reinforce", "reply", "score", "evaluate")
    )
    assert "...\n" not in shown.stdout.partition("Commands:")[2]  # no summary is cut short
    assert "typer" in shown.stderr and "numpy" not in shown.stderr
