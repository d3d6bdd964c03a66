import gzip
import io
import os
import subprocess
import sys
import threading
import tracemalloc

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from files import read, saved, tarred, zipped

from rejoinder import RejoinderError
from rejoinder.cli.posts import gather
from rejoinder.corpus.account import Account
from rejoinder.corpus.readers import read_corpus, read_pairs

CORNELL = {
    "movie_lines.txt": "L2 +++$+++ u1 +++$+++ m0 +++$+++ BO +++$+++ No\n"
    "L1 +++$+++ u0 +++$+++ m0 +++$+++ AL +++$+++ Hi?\n",
    "movie_conversations.txt": "u0 +++$+++ u1 +++$+++ m0 +++$+++ ['L1', 'L2']\n",
}


def one_pair(post):
    return f"post,reply\n{post},ok\n"


@pytest.mark.parametrize("packing", [None, zipped, tarred])
@pytest.mark.parametrize(
    "splits",
    [
        {"train.csv": "train", "Dev.csv": "valid", "test.csv": "test", "everything.csv": "unread"},
        {
            "data/train-00000-of-00002.csv": "train",
            "data/train-00001-of-00002.csv": "train",
            "data/validation-00000-of-00001.csv": "valid",
        },
        {"train/a.csv": "train", "train/more/b.csv": "train", "test/a.csv": "test"},
        {"chats_train.csv": "train", "chats_dev.csv": "valid"},
        {"chat with dev.csv": None, "train times.csv": None, "2024/may.csv": None, ".hidden.csv": "unread"},
        {"test.csv": None},
        {"chats.csv": None, "prepared/train.jsonl": "unread", "prepared/corpus.json": "unread"},
    ],
)
def test_a_folder_or_an_archive_gives_each_file_its_split(tmp_path, splits, packing):
    files = {name: one_pair(name) for name in splits} | {"README.md": one_pair("no")}
    for name, content in ({"all": packing(files)} if packing else files).items():
        saved(tmp_path, name, content)
    found = {
        pair.post: split for split, pair in read_corpus([tmp_path / "all" if packing else tmp_path], {}, Account())
    }
    assert found == {name: split for name, split in splits.items() if split != "unread"}


def test_named_files_keep_their_splits_unless_one_is_named_alone(tmp_path):
    paths = [saved(tmp_path, name, one_pair("a")) for name in ("train.csv", "test.csv", "more.csv")]
    assert [split for split, _ in read_corpus([*paths, paths[0]], {}, Account())] == ["train", "test", None]
    assert [split for split, _ in read_corpus(paths[:1], {}, Account())] == [None]
    assert len(read_pairs(tmp_path)) == 1


@pytest.mark.parametrize(
    "files", [CORNELL, {"train.tgt": "No\n\n", "train.src": "Hi?\n"}, {"answers.txt": "No", "questions.txt": "Hi?"}]
)
def test_two_files_make_one_corpus_as_a_folder_or_by_name(tmp_path, files):
    paths = [saved(tmp_path, name, content) for name, content in files.items()]
    assert read(tmp_path)[0] == read(*paths)[0] == read(*paths[::-1])[0] == [("Hi?", "No")]
    with pytest.raises(RejoinderError, match="both"):
        read(paths[0])


def test_aligned_files_of_any_name_need_the_format_and_the_same_length(tmp_path):
    paths = [saved(tmp_path, "z", "Hi, you?\nb\n"), saved(tmp_path, "m", "No\n\n")]
    pairs, account = read(*paths, format="parallel")
    assert (pairs, account.incomplete) == ([("Hi, you?", "No")], 1)
    with pytest.raises(RejoinderError, match=r"line 2: .* not aligned"):
        read(paths[0], saved(tmp_path, "m", "No\n"), format="parallel")


def test_a_folders_other_files_are_named_but_a_broken_one_stops_the_reading(tmp_path):
    saved(tmp_path, "a.csv", one_pair("a"))
    prices = saved(tmp_path, "prices.csv", "item,price\ntea,2\n")
    pairs, account = read(tmp_path)
    assert (pairs, account.passed_over) == ([("a", "ok")], {f"file not read: {prices}": 1})
    saved(tmp_path, "b.jsonl", '{"post": "a", "reply": "b"}\n{"post": "c"}\n')
    with pytest.raises(RejoinderError, match=r"b\.jsonl, line 2"):
        read(tmp_path)


@pytest.mark.parametrize("content", ["", "post,reply\na,\n", '{"messages": []}\n' * 2, zipped({"a.jpg": "x"})])
def test_a_named_file_without_pairs_is_refused(tmp_path, content):
    with pytest.raises(RejoinderError, match="holds no pairs"):
        read(saved(tmp_path, "a.csv", one_pair("a")), saved(tmp_path, "b.csv", content))


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_text, args=[one_pair("a")])
    writer.start()
    assert read(pipe)[0] == [("a", "ok")]
    writer.join()


def test_posts_are_gathered_in_flat_memory(tmp_path):
    path = saved(tmp_path, "a.txt", ("a" * 19_999 + "\n") * 2500)
    tracemalloc.start()
    count = sum(map(len, gather(None, path, {})))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2500 and peak < path.stat().st_size / 2


def endless(start, filler):
    """A gzip file that unpacks to 4 GiB."""
    return gzip.compress(start) + gzip.compress(filler * (2**22 // len(filler))) * 1024


READ_UNDER_A_CAP = """
import pathlib, resource, sys
from rejoinder.corpus.readers import read_pairs
from rejoinder.errors import RejoinderError
assert not {"pyarrow", "yaml", "python_calamine", "torch"} & sys.modules.keys()
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        read_pairs(path)
    except RejoinderError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_bombs_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    book, cells, column = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "post"
    book.save(cells)
    pyarrow.parquet.write_table(pyarrow.table({"post": ["a" * 2**24 + "a"], "reply": ["b"]}), column)
    long, laughs = b"a" * 999 + b"\n", "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(20))
    bombs = {
        "aliases.yml": (f"k0: &k0 [a, b]\n{laughs}conversations: *k20", "aliases expand"),
        "cell.csv.gz": (endless(b'post,reply\n"', long), "16 MiB"),
        "cells.csv.gz": (endless(b'post,reply\n"', long + b'","'), "16 MiB"),
        "chat.txt.gz": (endless(b"1/2/24, 10:00 - Al: ", long), "16 MiB"),
        "deep.json": ('{"a":' * 10**5, "too deep"),
        "deep.yml": ("[" * 10**5, "deep"),
        "far.xlsx": (cells.getvalue(), "too many cells"),
        "layers.gz": (gzip.compress(zipped({"a": zipped({"a": zipped({"a": zipped({"a": "x"})})})})), "times over"),
        "line.tgz": (tarred({"a.csv": "a" * 2**25}), "16 MiB"),
        "line.zip": (zipped({"a.csv": "a" * 2**25}), "16 MiB"),
        "scalar.yml.gz": (endless(b'conversations:\n- - "', b"  " + long), "16 MiB"),
        "string.json.gz": (endless(b'[{"post": "', b"a"), "16 MiB"),
        "subtitles.gz": (endless(b"1\n00:00:01,000 --> 00:00:02,000\n", long), "16 MiB"),
        "value.parquet": (column.getvalue(), "16 MiB"),
    }
    for name, (content, _) in bombs.items():
        saved(tmp_path, name, content)
    done = subprocess.run(
        [sys.executable, "-c", READ_UNDER_A_CAP, tmp_path], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    for (name, (_, cause)), message in zip(bombs.items(), done.stdout.splitlines(), strict=True):
        assert name in message and cause in message
