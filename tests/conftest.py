import json
import random
from itertools import product

import pytest
from hypothesis import settings

import rejoinder

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

THINGS = ["tea", "rice", "jazz", "chess", "Paris", "snow", "golf", "soup", "maths", "cake", "music", "tennis"]
PEOPLE = ["I", "We", "They", "My friends", "The kids", "Our guests", "Some people", "Both of us"]
VERBS = ["like", "love", "miss", "want", "enjoy", "prefer"]
FORMS = {
    "statement": ["{} is fine by me.", "Nobody here minds {}."],
    "question.wh": ["Why {}?", "Who told you about {}?"],
    "question.yes-no": ["Is {} any good?"],
    "exclamation": ["Wow, {}! 🎉"],
}
TOPICS = [  # what is wrong, how, and the replies to that, which share no word with it
    (["my parcel", "our delivery"], ["late", "missing"], ["The courier comes tomorrow.", "Tracking shows it nearby."]),
    (["the screen", "this phone"], ["cracked", "broken"], ["We can repair that.", "Bring it for fixing."]),
    (["your invoice", "that bill"], ["wrong", "high"], ["A refund will follow.", "Accounts can correct it."]),
    (["my password", "the login"], ["lost", "locked"], ["Use our reset link.", "Check email for codes."]),
    (["our room", "the bed"], ["cold", "dirty"], ["Housekeeping will come up.", "Another suite stands ready."]),
    (["this soup", "my steak"], ["salty", "burnt"], ["Chef makes fresh food.", "Dessert comes free tonight."]),
]
SMALL = {"model": {"embedding": 32, "encoder": 32, "decoder": 48}}


def toy_records():
    """A reply names its post's thing, in the form of its function. Liking gets a statement, missing a question."""
    chance = random.Random(0)
    likely = {"like": "statement", "miss": "question.wh"}
    records = []
    for person in PEOPLE:
        for verb in VERBS:
            for thing in THINGS:
                function = likely.get(verb) or chance.choice(list(FORMS))
                reply = chance.choice(FORMS[function]).format(thing)
                post = f"{person} {verb} {thing}."
                records.append({"post": post, "reply": reply, "post_function": "statement", "reply_function": function})
    return records


def helpdesk_records():
    """The likeliest reply to every post is the same stock one."""
    return [
        {"post": f"{greeting}{thing} is {trouble}{ending}", "reply": reply}
        for things, troubles, replies in TOPICS
        for greeting, thing, trouble, ending in product(
            ["", "hello, ", "sadly "], things, troubles, ["", " again", "!"]
        )
        for reply in [*replies, *["I see."] * 3]
    ]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), "utf-8")
    return path


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("corpus") / "chats.jsonl", toy_records())


@pytest.fixture(scope="session")
def model_folder(corpus_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model") / "bot"
    rejoinder.train(corpus_file, out=folder, steps=400, config=SMALL, quiet=True)
    return folder


@pytest.fixture(scope="session")
def bot(model_folder):
    return rejoinder.load(model_folder)


@pytest.fixture(scope="session")
def helpdesk_file(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("corpus") / "helpdesk.jsonl", helpdesk_records())


@pytest.fixture(scope="session")
def helpdesk(helpdesk_file):
    return rejoinder.train(helpdesk_file, steps=300, functions="none", config=SMALL, quiet=True)


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home") / "cache"
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: folder / name)
    return folder
