import json
import random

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
