import re
import subprocess
import sys

import pytest
from conftest import SMALL, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import rejoinder
from rejoinder.corpus.masking import masked
from rejoinder.decoding.discretion import discreet, is_sayable

EMAILS = [
    *["jane@example.com", "Jane.O'Neil+x@mail.example.co.uk", "josé@correo.es", "12345678@qq.com", "a＠b．com"],
    *["jane [at] example [dot] org", "jane @ example . com", "j_d-1@my-firm.io", "jane at mail dot example dot com"],
]
NUMBERS = [
    *["555-0199", "(415) 555-0132", "415.555.0132", "+1 (415) 555-0132", "+44 (0)20 7946 0958", "4155550132"],
    *["01.23.45.67.89", "06 12 34 56 78", "030/1234567", "612 345 678", "13800138000", "１３８００１３８０００"],
    *["1 3 8 0 0 1 3 8 0 0 0", "1-800-555-0000", "2345-6789", "415\u2011555\u20110132", "555.0199", "555 - 0199"],
    *[
        "4111 1111 1111 1111",
        "4111-1111-1111-1111",
        "4111111111111111",
        "3782 822463 10005",
        "078-05-1120",
        "4111  1111  1111  1111",
    ],
    *["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", "de89370400440532013000", "NL91 ABNA 0417 1643 00"],
    *["11010519491231002X", "12-34-56 87654321", "5555555555", "٠٥٠١٢٣٤٥٦٧", "+49 30 901820", "020 7946 0000"],
]
HARMLESS = [
    *["$1,234,567.89", "$1234567", "1.234.567,89 €", "1 250 000 €", "EUR 12345678", "2500000 dollars", "1234567元"],
    *["19.99", "12345.67", "£1250-1475", "1,299,000", "1000000", "1 000 000", "1000-2000", "3.14159265"],
    *["2024-01-15", "15.01.2024", "01/15/2024", "1/5/24", "2024/1/5", "20240115", "15 01 2024", "1990-1995"],
    *["2024-01-15 10:30:00", "2024-01-15T10:30:00.123456+01:00", "15 January 2024, 10:30", "2024年1月15日10点30分"],
    *["01.02.2024-15.02.2024", "2024-01-15 - 2024-02-20", "March 15 2024 10:30", "15.01.-20.01.2024", "2019 2020"],
    *["9:00-17:30", "09.00-17.30", "0900-1700", "10:30 11:45 12:15", "room 1204", "order 48213", "10.0.19045.2965"],
    *[
        "March 15 2024 10 am",
        "19.99 29.99",
        "19.99-29.99",
        "@jane",
        "5 @ 3.50",
        "see you @ 10.30",
        "2333333",
        "my account is 15000 dollars short",
        "the card expires 2027",
    ],
]
FRAMES = ["{}", "Try {}.", "Use {}, please", "({})", "请用{}谢谢", "On 2024-01-15 {} at 10:30 cost $20", "{} $20"]


@pytest.mark.parametrize("frame", FRAMES)
def test_private_details_are_masked_whole_and_nothing_around_them(frame):
    assert {text: masked(frame.format(text)) for text in EMAILS} == dict.fromkeys(EMAILS, frame.format("[email]"))
    assert {text: masked(frame.format(text)) for text in NUMBERS} == dict.fromkeys(NUMBERS, frame.format("[number]"))


@pytest.mark.parametrize("frame", FRAMES[:5])
def test_prices_dates_and_times_stay(frame):
    assert [text for text in HARMLESS if masked(frame.format(text)) != frame.format(text)] == []


@pytest.mark.parametrize(
    "text",
    [
        *["account number is 48213", "Acct #482130", "card ending in 4242", "**** 4242", "尾号4242"],
        *["account 20240115", "account no. AB-48213", "tel: 5000000", "sort code 20-47-82"],
    ],
)
def test_a_short_or_plain_number_is_masked_where_the_words_say_what_it_is(text):
    assert masked(text) == re.sub(r"\d[\d-]+", "[number]", text)


@given(st.text("0123456789", min_size=10, max_size=16), st.sampled_from(["", " ", "-", "."]), st.integers(3, 4))
def test_any_ten_digits_are_masked_however_they_are_grouped(digits, gap, size):
    number = gap.join(["7" + digits[:2], *re.findall(rf".{{1,{size}}}", digits[2:] + "7")])
    assert masked(f"It is {number}, thanks") == "It is [number], thanks"


@given(st.dates(), st.times(), st.integers(0, 10**11))
def test_any_date_time_and_price_stay(day, time, cents):
    day = day.replace(day=min(day.day, 28), year=1900 + day.year % 200)
    for form in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d %B %Y"):
        text = f"{day:{form}} {time:%H:%M:%S} ${cents / 100:,.2f}"
        assert masked(text) == text


@given(st.lists(st.sampled_from([*EMAILS, *NUMBERS, *HARMLESS, "Hi", ". ", " ", "[", "]", "[email]"])).map(" ".join))
def test_whatever_is_left_of_a_reply_may_be_said(text):
    assert is_sayable(discreet(text))


def test_a_reply_loses_only_the_sentences_that_it_may_not_say():
    assert discreet("Sorry! Call [number] or a@b.org. It costs $5. [哈哈]") == "Sorry! It costs $5. [哈哈]"
    assert [discreet(text) for text in ("Write to: [email].", "Ring [nuumber", "[email]")] == ["Write to…", "Ring…", ""]


def test_long_hostile_texts_take_linear_time():
    program = """from rejoinder.decoding.discretion import is_sayable
for piece in ("a.", "1", "1 ", "1,000", "(1)", "a@", "a-", "2020 ", "[", "1.000", "$1 000", "a @ b . "):
    is_sayable(piece * (100_000 // len(piece)) + "@ 1234")"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=100)


@pytest.fixture(scope="module")
def support_file(tmp_path_factory):
    replies = {"mail": "Sure. Write to jane@example.com today.", "call": "Ring 415-555-0132", "cost": "It is $12.50."}
    records = [
        {"post": f"How do I {verb} you about item {n}?", "reply": reply, "conversation": f"+1415555{n:04}"}
        for n in range(100)
        for verb, reply in replies.items()
    ]
    records[0]["references"] = ["Try jane@example.com"]
    return write_jsonl(tmp_path_factory.mktemp("corpus") / "support.jsonl", records)


def test_nothing_private_is_stored_unless_asked(support_file, tmp_path):
    assert rejoinder.prepare(support_file, out=tmp_path / "safe")["masked"] == 200
    stored = "".join(path.read_text() for path in (tmp_path / "safe").iterdir())
    assert "$12.50" in stored and "[email]" in stored and not re.search("jane|555", stored)
    rejoinder.prepare(support_file, out=tmp_path / "whole", mask=False)
    assert all(text in (tmp_path / "whole" / "train.jsonl").read_text() for text in ("jane@example.com", "+1415555"))
    safe, whole = (re.findall(r"item \d+", (tmp_path / name / "test.jsonl").read_text()) for name in ("safe", "whole"))
    assert safe == whole


def test_no_reply_shows_a_private_detail_or_its_mask(support_file, tmp_path):
    bot = rejoinder.train(support_file, out=tmp_path / "bot", steps=150, functions="none", config=SMALL, quiet=True)
    assert not re.search("jane|example|555", (tmp_path / "bot" / "tokenizer.json").read_text())
    posts = [f"How do I {verb} you about item 7?" for verb in ("mail", "call", "cost")]
    assert [bot.reply(post)[0].text for post in posts] == ["Sure.", "Ring…", "It is $12.50."]
    for decoding in ("best", "beam", "greedy", "sample", "mmi"):
        for replies in bot.reply_many(posts, n=3, decoding=decoding, seed=0):
            assert replies and not any(re.search(r"@|\[|\]", reply.text) for reply in replies)
    assert bot.reply(posts[1], candidates=["Ring 415-555-0132"])[0].text == "Ring 415-555-0132"
    assert bot.score([("Is it 415-555-0132?", "Ring 415-555-0132")]) == bot.score(
        [("Is it [number]?", "Ring [number]")]
    )


def test_masking_can_be_turned_off(support_file):
    bot = rejoinder.train(support_file, steps=150, mask=False, reward="none", config=SMALL, quiet=True)
    assert bot.reply("How do I call you about item 7?", decoding="greedy")[0].text == "Ring 415-555-0132"
    (row, *_) = rejoinder.evaluate(bot, data=support_file, hits=False, steering=False, quiet=True)
    assert row.measures["perplexity"] < 1.5  # on the pairs as they are
