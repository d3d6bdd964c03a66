import csv
import datetime
import io
import json
import tempfile
from itertools import groupby, pairwise
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import yaml
from files import read, saved, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder import Pair, RejoinderError
from rejoinder.corpus.account import Account
from rejoinder.corpus.readers import read_corpus, read_pairs, read_posts, read_replies, read_texts


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def parquet(records):
    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), data, row_group_size=2)
    return data.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def spoken(chats):
    """Each message with its conversation's number, its own, and one of two speakers."""
    return [(c, n, ("Ann", "Bob")[n % 2], text) for c, chat in enumerate(chats) for n, text in enumerate(chat)]


def telegram_message(id, name, text, seconds=0, **more):
    return {
        "id": id,
        "type": "message",
        "date_unixtime": str(seconds),
        "from": name,
        "from_id": name,
        "text": text,
    } | more


LOG = ("conversation_id", "turn", "speaker", "text")
WRITERS = {
    "log.csv": lambda chats: table([LOG, *sorted(spoken(chats), key=lambda row: -row[1])]),
    "log.parquet": lambda chats: parquet([dict(zip(LOG, row, strict=True)) for row in spoken(chats)]),
    "log.xlsx": lambda chats: workbook(log=[LOG, *spoken(chats)]),
    "lccc.json": lambda chats: json.dumps({"train": chats}),
    "lccc.jsonl": lines,
    "dialog.parquet": lambda chats: parquet([{"dialog": chat} for chat in chats]),
    "chatterbot": lambda chats: yaml.safe_dump({"conversations": chats}, allow_unicode=True),
    "dailydialog": lambda chats: "".join(" __eou__ ".join(chat) + " __eou__\n" for chat in chats),
    "conv": lambda chats: "".join("E\n" + "".join(f"M {text}\n" for text in chat) for chat in chats),
    "convokit": lambda chats: lines(
        {"id": f"{c}-{n}", "reply-to": f"{c}-{n - 1}" if n else None, "speaker": name, "text": text}
        for c, n, name, text in reversed(spoken(chats))
    ),
    "whatsapp": lambda chats: "".join(
        f"1/{c + 13}/24, 9:0{n} PM - {name}: {text}\n" for c, n, name, text in spoken(chats)
    ),
    "telegram": lambda chats: json.dumps(
        {"messages": [telegram_message(f"{c}{n}", name, text, c * 10**5) for c, n, name, text in spoken(chats)]}
    ),
}
texts = st.text("ab7 ,;:\"'\\#-é你😀", min_size=1, max_size=9).map(str.strip).filter(bool) | st.sampled_from(
    ["No", "NA", "007"]
)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=20, deadline=None, derandomize=True)
@given(chats=st.lists(st.lists(texts, min_size=2, max_size=5), min_size=1, max_size=4))
def test_conversations_are_read_back_from_every_format(name, chats):
    with tempfile.TemporaryDirectory() as folder:
        pairs = read_pairs(saved(Path(folder), name, WRITERS[name](chats)))
    assert sorted(pair[:2] for pair in pairs) == sorted(pair for chat in chats for pair in pairwise(chat))
    named = [pair.conversation for pair in pairs if pair.conversation]
    assert len(named) >= sum(len(chat) - 1 for chat in chats if len(chat) > 2)
    assert len({tuple(sorted(chat)) for chat in chats if len(chat) > 2}) <= len(set(named)) <= len(chats)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from("12"), st.sampled_from(["Customer", "Agent", "System"]), texts), min_size=1),
    st.booleans(),
)
def test_a_log_gives_the_agents_replies_whatever_its_order(rows, newest_first):
    rows = [("0", "Customer", "Hi"), ("0", "Agent", "Hello"), *rows]
    expected = []
    for ticket in "012":
        said = [(role, text) for number, role, text in rows if number == ticket and role != "System"]
        turns = [(role, " ".join(text for _, text in run)) for role, run in groupby(said, lambda message: message[0])]
        expected += [(post, reply) for (_, post), (role, reply) in pairwise(turns) if role == "Agent"]
    timed = [(*row, f"2024-03-01 10:{n // 60:02}:{n % 60:02}") for n, row in enumerate(rows)]
    with tempfile.TemporaryDirectory() as folder:
        content = table([("Ticket ID", "Author", "Body", "Created at"), *(timed[::-1] if newest_first else timed)])
        assert sorted(read(saved(Path(folder), "a.csv", content))[0]) == sorted(expected)


def chat(**said):
    return {"messages": [{"role": role, "content": text} for role, text in said.items()]}


CALL = {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}
ONE_PAIR = {
    "openai.jsonl": lines(
        [
            {
                "messages": [
                    {"role": "system", "content": "Be kind."},
                    {
                        "role": "user",
                        "content": [{"type": "image_url", "image_url": {}}, {"type": "text", "text": "Hi?"}],
                    },
                    CALL,
                    {"role": "tool", "content": "42"},
                    {"role": "assistant", "content": "No"},
                    {"role": "user", "content": "Bye"},
                ]
            }
        ]
    ),
    "one-chat.json": json.dumps(
        {"messages": [{"role": "user", "content": "Hi?"}, CALL, {"role": "assistant", "content": "No"}]}, indent=1
    ),
    "sharegpt.json": json.dumps(
        [
            {
                "conversations": [
                    {"from": "gpt", "value": "Hey"},
                    {"from": "human", "value": "Hi?"},
                    {"from": "gpt", "value": "No"},
                ]
            }
        ]
    ),
    "completions.jsonl": lines(
        [{"prompt": [{"role": "user", "content": "Hi?"}], "completion": [{"role": "assistant", "content": "No"}]}]
    ),
    "alpaca.csv": "instruction,input,output\nHi?,,No\n",
    "parlai": "text:your persona: I swim.\\nHi?\tlabels:No|Yes\tepisode_done:True\n",
    "unquoted.yml": "conversations:\n- - Hi?\n  - No\n",
    "notes.csv": "ticket,role,public,body\n1,end-user,TRUE,Hi?\n1,agent,FALSE,A pest\n1,agent,TRUE,No\n",
    "parts.csv": "chat,author_type,part_type,body\n1,admin,,Hey\n1,lead,,Hi?\n1,admin,note,A pest\n1,admin,,No\n",
    "tweets.csv": "tweet_id,inbound,text,in_response_to_tweet_id\n1,False,No,3.0\n2,True,Oh,1.0\n3,True,Hi?,\n",
    "same-minute.csv": "date,time,from,text\n31/1/24,1:05 PM,Bo,No\n31/1/24,1:05 PM,Al,\n31/1/24,11:00 AM,Al,Hi?\n",
    "month-names.csv": 'chat,sent,from,text\n1,"Apr 1, 2024 9:00",Bo,No\n1,"Mar 31, 2024 9:00",Al,Hi?\n',
    "renumbered.csv": "index,chat,time,from,text\n0,1,1700000060,Bo,No\n1,1,1700000000,Al,Hi?\n",
    "odd-names.csv": "case_id,by,text\n1,Agent,Hey\n1,Customer,Hi?\n1,Agent,No\n",
    "odd-names.parquet": parquet(
        [{"chat": 1, "by": by, "text": text} for by, text in [("Agent", "Hey"), ("Customer", "Hi?"), ("Agent", "No")]]
    ),
    "types.jsonl": lines(
        [{"type": type, "chat": 1, "content": text} for type, text in [("ai", "Hey"), ("human", "Hi?"), ("ai", "No")]]
    ),
    "exchanges.jsonl": lines([{"conversation": [{"human": "Hi?", "assistant": "No"}]}]),
    "pandas.json": '{"post": {"0": "Hi?"}, "reply": {"0": "No"}}',
    "pasted.json": '```json\n// examples\n[{"post": "Hi?", "reply": "No"},]\n```',
    "midnight.csv": "chat,time,from,text\n1,23:59,Al,Hi?\n1,00:01,Bo,No\n1,00:02,Bo,\n",
    "authors.jsonl": lines(
        [
            {
                "comments": [
                    {"author": {"type": type, "name": type[::-1]}, "body": body}
                    for type, body in [("admin", "Hey"), ("user", "Hi?"), ("admin", "No")]
                ]
            }
        ]
    ),
    "wizard.csv": "dialogue_id,speaker,utterance\n1,SYSTEM,Hey\n1,USER,Hi?\n1,SYSTEM,No\n1,USER,Bye\n2,USER,Oh\n",
    "wizard.json": json.dumps(
        [{"turns": [{"speaker": "USER", "utterance": "Hi?"}, {"speaker": "SYSTEM", "utterance": "No", "frames": []}]}]
    ),
    "wizard.jsonl": lines([chat(user="Hi?", system="No")]),
    "notices.jsonl": lines([chat(user="Hey", system="Nobody is in."), chat(user="Hi?", assistant="No")]),
    "titled.xlsx": workbook(one=[["Chats"], [], ["Hi?", "No"]]),  # beside an empty sheet
    "film.srt": "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>Hi?</i>\n2\n00:00:03,000 --> 00:00:04,000\n\nNo\n",
    "film.vtt": "WEBVTT\n\nintro\n00:01.000 --> 00:02.000\nHi&#63;\n\nNOTE b\n\n00:03.000 --> 00:04.000\n<v Bo>No\n",
}


@pytest.mark.parametrize("name", ONE_PAIR)
def test_only_what_was_said_and_answered_is_a_pair(tmp_path, name):
    assert read(saved(tmp_path, name, ONE_PAIR[name]))[0] == [("Hi?", "No")]


def test_a_system_that_answers_keeps_its_splits_however_many_conversations_it_has(tmp_path):
    splits = {"train": [chat(user="a", system="b")] * 150, "test": [chat(user="c", system="d")] * 150}
    found = read_corpus([saved(tmp_path, "a.json", json.dumps(splits))], {}, Account())
    assert [(split, pair.reply) for split, pair in found] == [("train", "b")] * 150 + [("test", "d")] * 150


def test_a_system_answers_a_customer_only_when_it_is_chosen(tmp_path):
    path = saved(tmp_path, "a.csv", "ticket,author,body\n1,Customer,Hi?\n1,System,No\n")
    with pytest.raises(RejoinderError, match="holds no pairs"):
        read(path)
    assert read(path, speaker="system")[0] == [("Hi?", "No")]


def test_a_workbook_without_a_header_is_refused_for_its_longest_sheet(tmp_path):
    content = workbook(about=[["Made by Ann"]], chats=[["Hi?", "No"], ["Why?", "So"]])
    with pytest.raises(RejoinderError, match=r'sheet "chats".*lacks a header'):
        read(saved(tmp_path, "a.xlsx", content))


def test_an_instruction_is_followed_by_its_input(tmp_path):
    path = saved(tmp_path, "a.json", json.dumps([{"instruction": "Add", "input": "1 2", "output": 3}]))
    assert read(path)[0] == [("Add\n1 2", "3")]


def test_a_list_of_reviews_is_no_conversation(tmp_path):
    with pytest.raises(RejoinderError, match="hardly a conversation"):
        read(saved(tmp_path, "a.csv", table([("name", "comment"), *((name, "Good") for name in "ABCDEFGHIJ")])))


def test_lccc_lines_have_any_number_of_turns(tmp_path):
    path = saved(tmp_path, "a.txt", '你 好 吗\t很 好 " 呀 "\t那 就 好\n吃 了 吗\t吃 了\n')
    assert read(path)[0] == [("你 好 吗", '很 好 " 呀 "'), ('很 好 " 呀 "', "那 就 好"), ("吃 了 吗", "吃 了")]
    with pytest.raises(RejoinderError, match="found the columns"):
        read(saved(tmp_path, "a.txt", "你 好 吗\t很 好\tgreeting\n" * 2))


@pytest.mark.parametrize("names", ["微博内容,评论内容", "原帖,回复", "问题内容,回答内容"])
def test_chinese_column_names_are_known(tmp_path, names):
    assert read(saved(tmp_path, "a.csv", f"编号,{names}\n1,我到家了,吃了吗\n"))[0] == [("我到家了", "吃了吗")]


def test_dates_that_leave_the_order_open_are_refused(tmp_path):
    rows = "chat,date,from,text\n1,01/02/2024,Al,a\n1,02/01/2024,Bo,b\n1,01/01/2024,Al,c\n1,03/03/2024,Bo,d\n"
    with pytest.raises(RejoinderError, match="day or its month first"):
        read(saved(tmp_path, "a.csv", rows))


def test_a_log_says_how_many_of_the_customers_replies_it_leaves_out(tmp_path):
    log = "ticket,author,text\n1,customer,Late\n1,agent,Since when?\n1,customer,Monday\n1,agent,Sorry\n"
    pairs, account = read(saved(tmp_path, "log.csv", log))
    assert pairs == [("Late", "Since when?"), ("Monday", "Sorry")]
    assert account.passed_over == {"replies by customers or users, as only answers are learned": 1}


def test_columns_and_a_speaker_can_be_chosen(tmp_path):
    path = saved(tmp_path, "a.csv", "k,p,t\n1,Al,a\n1,Al,b\n1,Bo,c\n1,Al,d\n2,Bo,e\n")
    columns = {"conversation_column": "k", "speaker_column": "p", "text_column": "T"}
    assert read(path, **columns)[0] == [("a b", "c"), ("c", "d")]
    pairs, account = read(path, **columns, speaker="al")
    assert (pairs, account.dropped) == ([("c", "d")], {"another speaker's reply": 1})
    assert account.files == [{"file": str(path), "format": "csv", "encoding": "utf-8", "pairs": 2}]
    assert account.passed_over == {"messages joined to the one before": 1}
    assert read(path, post_column="t", reply_column="p")[0][0] == ("a", "Al")
    with pytest.raises(RejoinderError, match='no speaker is called "Cy"'):
        read(path, **columns, speaker="Cy")
    with pytest.raises(RejoinderError, match="names no speakers"):
        read(path, post_column="t", reply_column="p", speaker="Al")
    with pytest.raises(RejoinderError, match='none is "said"'):
        read(path, text_column="said")


def test_the_asking_side_can_be_chosen(tmp_path):
    assert read(saved(tmp_path, "a.jsonl", ONE_PAIR["openai.jsonl"]), speaker="user")[0] == [("No", "Bye")]


@pytest.mark.parametrize(
    "cast", [["user1", "user2"], ["agent_1", "agent_2"], ["Claude", "Marie"], ["Customer", *"ABCDEFG"]]
)
def test_names_that_only_look_like_roles_choose_no_side(tmp_path, cast):
    rows = [("speaker", "text"), *((name, "Hi") for name in cast * 2)]
    assert len(read(saved(tmp_path, "a.csv", table(rows)))[0]) == 2 * len(cast) - 1


def test_a_reply_tree_is_one_conversation_and_joins_a_speakers_chain(tmp_path):
    rows = "id,parent_id,author,text\n1,,Al,a\n2,1,Al,b\n3,2,Bo,c\n4,2,Cy,d\n8,9,Al,x\n9,8,Al,y\n"
    first, second = read_pairs(saved(tmp_path, "a.csv", rows))
    assert (first[:2], second[:2]) == (("a b", "c"), ("a b", "d")) and first.conversation == second.conversation
    assert first.conversation is not None


def test_subtitles_are_cut_into_scenes_without_losing_a_pair(tmp_path):
    cues = "".join(f"{n}\n00:00:01,000 --> 00:00:02,000\n{n}\n\n" for n in range(101))
    pairs = read_pairs(saved(tmp_path, "a.srt", cues))
    assert [pair[:2] for pair in pairs] == list(pairwise(map(str, range(101))))
    assert len({pair.conversation for pair in pairs}) == 4


def test_every_sheet_with_a_table_is_read_as_a_person_saw_it(tmp_path):
    cells = ["007", "NA", "1.50", 7, 0.1 + 0.2, True, datetime.date(2024, 3, 1), "#N/A"]
    first = [["Chats"], [], [None, "Post", "Reply"], *([None, "a", cell] for cell in cells)]
    content = workbook(one=first, notes=[["Who made this?", "Ann"]], two=[["answer", "question"], ["c", "b"]])
    pairs, account = read(saved(tmp_path, "a.xlsx", content))
    assert [reply for _, reply in pairs] == ["007", "NA", "1.50", "7", "0.3", "TRUE", "2024-03-01", "#N/A", "c"]
    assert account.passed_over == {"sheet not read: notes": 1}


@pytest.mark.parametrize(
    "stamp",
    [
        lambda t: f"{t:%d/%m/%Y, %H:%M} - ",
        lambda t: f"{t.month}/{t.day}/{t:%y, %I:%M\u202f%p} - ",
        lambda t: f"{t:%d.%m.%y, %I:%M} {'nachm.' if t.hour > 11 else 'vorm.'} - ",
        lambda t: f"{t:%Y/%m/%d} {'下午' if t.hour > 11 else '上午'}{t:%I:%M} - ",
        lambda t: f"{t.day}.{t.month}.{t.year} klo {t:%H.%M} - ",
        lambda t: f"[{t:%d/%m/%y, %I:%M:%S} {'p' if t.hour > 11 else 'a'}.\xa0m.] ",
        lambda t: f"[{t:%Y-%m-%d %H:%M:%S}] ",
    ],
)
def test_whatsapp_is_read_in_any_locale(tmp_path, stamp):
    entries = [
        (0, 'Ann changed the subject to "Plans: May"'),
        (1, "Ann: Still up?\n\n12:30 - that late: really"),
        (2, "\u202a+44 20 7946 0000\u202c: <Media omitted>"),
        (3, "Bob: This message was deleted"),
        (12, "Bob: Yes <This message was edited>"),  # after midnight
        (800, "Ann: IMG-20240202-WA0001.jpg (file attached)\nLunch?"),
        (801, "Bob: <3"),
    ]
    start = datetime.datetime(2024, 2, 1, 23, 50)
    chat = "".join(f"{stamp(start + datetime.timedelta(minutes=later))}{entry}\r\n" for later, entry in entries)
    pairs, account = read(saved(tmp_path, "chat.zip", zipped({"_chat.txt": chat, "IMG.jpg": b"\xff\xd8"})))
    assert pairs == [("Still up?\n\n12:30 - that late: really", "Yes"), ("Lunch?", "<3")]
    assert account.passed_over == {"system lines": 2, "media placeholders": 1, "media and other files": 1}


def test_what_whatsapp_marks_as_its_own_on_ios_is_left_out_in_any_language(tmp_path):
    chat = (
        "[01.02.24, 10:00:00] Club: \u200eAnn hat die Gruppe erstellt\n[01.02.24, 10:00:01] Ann: Hi?\n"
        "\u200e[01.02.24, 10:00:02] Bob: \u200eBild weggelassen\n"
        "\u200e[01.02.24, 10:00:03] Bob: Plan.pdf • \u200e3 Seiten \u200eDokument weggelassen\n"
        "\u200e[01.02.24, 10:00:04] Bob: No \u200e<Anhang: 0001-PHOTO.jpg>\n"
    )
    assert read(saved(tmp_path, "_chat.txt", chat))[0] == [("Hi?", "No")]


def test_a_whole_telegram_account_is_read(tmp_path):
    group = [
        {"id": 1, "type": "service", "date_unixtime": "0", "action": "create_group", "text": ""},
        telegram_message(2, "Al", ["See ", {"type": "link", "text": "example.org"}, "?"]),
        telegram_message(3, "Bo", "", photo="(File not included.)"),
        telegram_message(4, "Bo", "News", forwarded_from="A channel"),
        telegram_message(5, "Bo", "Later"),
        telegram_message(6, "Cy", "Seen it", reply_to_message_id=2),
    ]
    left = [telegram_message(1, "Al", "a"), telegram_message(2, "Di", "b")]
    export = {
        "contacts": {"list": [{"name": "Bo"}]},
        "chats": {"list": [{"messages": group}]},
        "left_chats": {"list": [{"messages": left}]},
    }
    pairs, account = read(saved(tmp_path, "result.json", json.dumps(export, indent=1)))
    assert pairs == [("See example.org?", "Later"), ("See example.org?", "Seen it"), ("a", "b")]
    assert account.passed_over == {"system lines": 1, "media placeholders": 1, "forwarded messages": 1}


def test_a_json_document_is_the_same_wherever_its_blocks_end(tmp_path, monkeypatch):
    records = [{"post": 'é"\\😀' * n, "reply": 10**n, "seen": [True, None, -1.5e-7]} for n in range(1, 20)]
    path = saved(tmp_path, "a.json", json.dumps({"count": 10**30, "valid": records[:4], "train": records[4:]}))
    expected = [("valid" if n < 4 else "train", Pair(r["post"], str(r["reply"]))) for n, r in enumerate(records)]
    for size in (1, 7, 64):
        monkeypatch.setattr("rejoinder.corpus.lines.BLOCK", size)
        assert list(read_corpus([path], {}, Account())) == expected


@pytest.mark.parametrize(
    ("encoding", "post", "reply"),
    [
        ("gbk", "你今天晚上有时间吗，我们一起去吃饭吧", "好的，我下班以后给你打电话"),
        ("big5", "你今天晚上有時間嗎，我們一起去吃飯吧", "好的，我下班以後給你打電話"),
        ("cp1252", "Où est la bibliothèque, s’il vous plaît ?", "À côté de l’église, après le marché."),
    ],
)
def test_an_encoding_is_detected_after_a_long_ascii_start_or_given(tmp_path, encoding, post, reply):
    path = saved(
        tmp_path,
        "a.csv",
        table([("post", "reply"), ("Hello there " * 9000, "Good day " * 9000)] * 3 + [(post, reply)] * 3).encode(
            encoding
        ),
    )
    pairs, account = read(path)
    assert pairs[-1] == (post, reply) == read(path, encoding=encoding)[0][-1]
    assert post.encode(account.files[0]["encoding"]) == post.encode(encoding)
    with pytest.raises(RejoinderError, match="line 7: not valid utf-8"):
        read(path, encoding="utf-8")


def test_a_log_gives_texts_to_label_and_only_its_answers_as_candidates(tmp_path):
    path = saved(tmp_path, "a.csv", "ticket,role,text\n1,customer,a\n1,agent,b\n")
    assert [row.reply for row in read_texts(path, {})] == [row.post for row in read_posts(path)] == ["a", "b"]
    assert [row.reply for row in read_replies(path)] == ["b"]
    assert read_texts(saved(tmp_path, "a.txt", "a __eou__ b __eou__\n"), {}) == [Pair("a", "b")]


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"colour": "red"}, "not an option"),
        ({"speaker": 3}, "must be a name"),
        ({"format": "docx"}, "not a format"),
        ({"encoding": "zlib"}, "not a text encoding"),
        ({"text_column": "a", "post_column": "b"}, "not both"),
    ],
)
def test_bad_options_are_refused_before_anything_is_read(reading, message):
    with pytest.raises(RejoinderError, match=message):
        read_corpus([Path("absent")], reading, Account())
