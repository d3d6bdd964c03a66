import bz2
import csv
import gzip
import io
import lzma
import tempfile
from pathlib import Path

import pyarrow
import pytest
from files import read, saved
from hypothesis import given
from hypothesis import strategies as st

from rejoinder import Pair, RejoinderError
from rejoinder.corpus.readers import read_pairs, read_posts

PAIRS = [Pair("Where is the café?", "It’s on the left, by the théâtre."), Pair("007", "NA")]
CSV = 'post,reply\nWhere is the café?,"It’s on the left, by the théâtre."\n007,NA\n'
TSV = "post\treply\nWhere is the café?\tIt’s on the left, by the théâtre.\n007\tNA\n"
JSONL = '{"post": "Where is the café?", "reply": "It’s on the left, by the théâtre."}\n{"post": "007", "reply": "NA"}\n'
SAME_PAIRS = {
    "plain.csv": CSV,
    "plain.tsv": TSV,
    "plain.jsonl": JSONL,
    "UPPER.JSONL.GZ": gzip.compress(JSONL.encode(), mtime=0),
    "no-suffix": CSV,
    "misnamed.csv": JSONL,
    "array.json": "[" + JSONL.strip().replace("\n", ",") + "]",
    "wrapped.json": '{"version": 1, "tags": [{"a": 1}], "data": [' + JSONL.strip().replace("\n", ",") + "]}",
    "objects.json": JSONL.replace("{", "{\n"),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.csv.xz": lzma.compress(CSV.encode()),
    "a.csv.zst": pyarrow.compress(CSV.encode(), "zstd", asbytes=True),
    "gzipped.csv": gzip.compress(CSV.encode(), mtime=0),
    "utf-16-unmarked.csv": CSV.encode("utf-16-le"),
    "semicolons.csv": TSV.replace("\t", ";"),
    "tabs.csv": TSV,
    "excel-hint.csv": "sep=;\n" + TSV.replace("\t", ";"),
    "title.csv": 'Chats, "March\n\n' + CSV,
    "header-case.csv": CSV.replace("post,reply", " Post , REPLY"),
    "other-names.csv": CSV.replace("post,reply", "Question,Answer"),
    "spaces.csv": CSV.replace('?,"', '?, "'),
    "empty-rows.csv": CSV.replace("007", "\n,\n007") + "\n\n",
    "repeated-header.csv": CSV.replace("007", "post,reply\n007"),
    "no-header.tsv": TSV.removeprefix("post\treply\n"),
    "no-header-title.csv": "Chats,\n\n,\n# From March\n" + CSV.removeprefix("post,reply\n"),
    "no-header-fence.tsv": TSV.replace("post\treply", "```tsv") + "```\n",
    "no-header-ragged.tsv": TSV.removeprefix("post\treply\n").replace("\n", "\t\n"),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf-16.tsv": TSV.encode("utf-16"),
    "windows.csv": CSV.encode("cp1252"),
    "blank-lines.jsonl": "\n" + JSONL.replace("\n", "\r\n\r\n").replace('"post"', '"Post"'),
}


@pytest.mark.parametrize("name", SAME_PAIRS)
def test_files_as_people_save_them_give_the_same_pairs(tmp_path, name):
    assert read_pairs(saved(tmp_path, name, SAME_PAIRS[name])) == PAIRS


cells = st.text('ab ,;"\t\n你', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("post", "reply"), *rows])
    with tempfile.TemporaryDirectory() as folder:
        assert read_pairs(saved(Path(folder), "a.csv", text.getvalue())) == [Pair(*row) for row in rows]


@pytest.mark.parametrize("rows", [[('"Hi," he said', "ok")], [('"open', "a"), ("b", "c"), ('shut"', "d")]])
def test_quotes_in_a_bare_tsv_stay_text(tmp_path, rows):
    path = saved(tmp_path, "a.tsv", "post\treply\n" + "".join(f"{post}\t{reply}\n" for post, reply in rows))
    assert read_pairs(path) == [Pair(*row) for row in rows]


def test_text_after_a_long_ascii_start_is_read_as_utf8(tmp_path):
    path = saved(tmp_path, "a.csv", "post,reply\n" + f"{'a' * 1000},b\n" * 1100 + "你好,😀\n")
    assert read_pairs(path)[-1] == Pair("你好", "😀")


def test_optional_fields_are_read_alike_from_both_formats(tmp_path):
    line = '{"post":1.50,"reply":"b","post_function":null,"reply_function":"ask","references":["c"],"conversation":0}'
    table = 'id,Conversation ID,reply,post,Post Function,reply-function,references\n9,0,b,1.50,,ask,"[""c""]"'
    expected = [Pair("1.50", "b", None, "ask", ("c",), "0")]
    assert read_pairs(saved(tmp_path, "a.jsonl", line)) == read_pairs(saved(tmp_path, "a.csv", table)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", JSONL + '{"post": "a', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", JSONL + '{"post": "a"}', 'line 3: found the fields "post"'),
        ("a.jsonl", JSONL + '"a"', "line 3: not a JSON object"),
        ("a.jsonl", '{"post": ["a"], "reply": "b"}', '"post" must be text'),
        ("a.jsonl", "[" * 100_000, "too deep"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-9], "not a whole gzip file"),
        ("a.jsonl.gz", gzip.compress(b"a" * (2**24 + 1), 1), "line 1: longer than 16 MiB"),
        ("a.csv", "id,customer,staff\n1,Where is it?,b\n", 'found the columns "id", "customer", "staff"'),
        ("a.csv", "customer,staff\nWhere is it?,b\n", 'found the columns "customer", "staff"'),
        ("a.csv", "Where is it?,Here,Ann\n", "the table lacks a header"),
        ("a.csv", 'Chats\n"Hi.\nWhere is it?",Here\n', "the table lacks a header"),
        ("a.csv", "Chats\n\nWhere is it?,Here\na,b,c\n", "line 4: 3 cells"),
        ("a.csv", "post,reply,Reply\na,b,c\n", '"reply" is named twice'),
        ("a.csv", CSV + "Hi, you,Hello\n", "line 4: 3 cells where the table has 2"),
        ("a.csv", CSV + "alone\n", "line 4: 1 cell"),
        ("a.csv", CSV + 'a,"never closed\nb,c\n', "line 4"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
        ("a.txt", "Notes\nBuy milk, and tea\n", "cannot tell the format"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(RejoinderError, match=message):
        read_pairs(saved(tmp_path, name, content))


def test_a_line_above_a_table_without_a_header_is_counted_or_else_never_lost(tmp_path):
    path = saved(tmp_path, "a.csv", "Hello\nWell, how are you?\n")
    assert read(path)[1].passed_over == {"rows above the table": 1}
    with pytest.raises(RejoinderError, match="lacks a header"):
        read_posts(path)


def test_a_null_among_references_is_no_text(tmp_path):
    (pair,) = read_pairs(saved(tmp_path, "a.tsv", 'post\treply\treferences\na\tb\t["c", null, 1.50]\n'))
    assert pair.references == ("c", "1.50")


def test_posts_are_every_line_of_a_text_file_or_every_row_of_a_table(tmp_path):
    assert [pair.post for pair in read_posts(saved(tmp_path, "a.txt", 'post\na,"b\tc\n\npost\n'))] == [
        "post",
        'a,"b\tc',
        "",
        "post",
    ]
    assert [pair.post for pair in read_posts(saved(tmp_path, "a.csv", 'Post\n"a, b"\nc\nc\n'))] == ["a, b", "c", "c"]
