"""The English rules, on sentences written for these tests."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rejoinder.functions.rules.english import sentence_functions
from rejoinder.functions.rules.english_patterns import pattern
from rejoinder.functions.taxonomy import FUNCTIONS, turn_function

EXAMPLES = {
    "statement.positive": ["The parcel came on Monday.", "Sounds fair.", "No, I prefer the ferry.", "So do I."],
    "statement.negative": ["The printer isn't working.", "Nobody rang.", "If it rains, we won't sail."],
    "statement.question-word": ["I forget where the key went.", "That's why she moved.", "Whatever suits you."],
    "statement.double-negative": [
        "Delays are not uncommon.",
        "We couldn't help laughing.",
        "I can't say I didn't try.",
    ],
    "statement.other": ["Three stamps.", "Behind the shed.", "Yes."],
    "question.wh": ["When does the ferry leave?", "Which platform?", "Nice, and who cooked?"],
    "question.yes-no": ["Has the parcel arrived?", "Would you like a receipt?", "Can I help you?"],
    "question.a-not-a": ["Did it print or not?", "Is she coming or isn't she?"],
    "question.alternative": ["Soup or salad?", "Shall I post it or will you collect it?"],
    "question.tag": ["She rows, doesn't she?", "The shop shuts at six, right?", "It isn't broken, is it?"],
    "question.rhetorical": ["Who cares?", "How should I know?", "What's the point of arguing?"],
    "question.backchannel": ["Oh, really?", "Has she?", "They did?"],
    "question.open": ["What about your sister?", "I'm well, and you?", "Any thoughts?"],
    "imperative.request": ["Please shut the gate.", "Let's take the tram.", "You should try the soup."],
    "imperative.dissuade": ["Don't lend him the van.", "You shouldn't skip lunch.", "Stop shouting."],
    "imperative.command": ["Restart the router.", "If it beeps, press the red button.", "Tom, come here."],
    "imperative.forbid": ["You mustn't feed the goats.", "Dogs are not allowed inside.", "No parking."],
    "exclamation.plain": ["What a mess!", "How odd.", "That cake was amazing!"],
    "exclamation.interjection": ["Ugh, it's raining again.", "Oh, that's lovely.", "Ouch!"],
    "exclamation.greeting": ["Good evening, Ann.", "Thanks for the lift.", "Have a safe trip!"],
}
CLOSE_CALLS = [
    ("Could you hold the ladder?", "imperative.request"),
    ("Why don't we walk?", "imperative.request"),
    ("Where did you leave it.", "question.wh"),
    ("I don't know why it stopped.", "statement.question-word"),
    ("Which is cheaper, the bus or the tram?", "question.alternative"),
    ("Is it a moth or something?", "question.yes-no"),
    ("You sold the boat?", "question.yes-no"),
    ("I waved when the train left.", "statement.positive"),
    ("I like the one that doesn't fold.", "statement.positive"),
    ("Don't know him.", "statement.negative"),
    ("Oh, I left it at work.", "statement.positive"),
    ("The meeting moved to Tuesday!", "statement.positive"),
    ("The trouble is it leaks", "statement.positive"),
    ("Is it open? I hope so.", "question.yes-no"),
    ("It's steep. Isn't it?", "question.tag"),
    ("Don't you dare open it!", "imperative.forbid"),
    ("Hello. I lost my card.", "statement.positive"),
    ("I see what you mean. Uh.", "statement.question-word"),
    ("It never starts. You know,", "statement.negative"),
    ("Wait by the gate, okay?", "imperative.command"),
    ("Don't be late, OK?", "imperative.dissuade"),
    ("You locked it, okay?", "question.tag"),
    ("How about we split the bill?", "imperative.request"),
    ("How about the blue one?", "question.open"),
    ("That fan cools the attic.", "statement.positive"),
    ("Why not?", "question.wh"),
    ("Why not? The ferry is free.", "question.rhetorical"),
    ("How hard can it be?", "question.rhetorical"),
    ("Who wants to wait in the rain?", "question.rhetorical"),
    ("What is there to eat?", "question.wh"),
    ("What Ann is knitting now is a scarf.", "statement.question-word"),
    ("Do you have a favorite lake or beach?", "question.yes-no"),
    ("Never lend your key.", "imperative.dissuade"),
    ("You may not resell the pass.", "imperative.forbid"),
    ("You may not like the pass.", "statement.negative"),
    ("Reinstall the driver.", "imperative.command"),
    ("It has been lovely chatting with you.", "exclamation.greeting"),
]
CHAT = [
    ("whats ur name", "question.wh"),
    ("hey john where are you", "question.wh"),
    ("did maria call you", "question.yes-no"),
    ("you coming", "question.yes-no"),
    ("i love it do you", "question.yes-no"),
    ("its due friday right", "question.tag"),
    ("i think you got it right", "statement.positive"),
    ("u coming or not", "question.a-not-a"),
    ("im good wbu", "question.open"),
    ("pls send the file", "imperative.request"),
    ("its fine dont worry", "imperative.dissuade"),
    ("i dont have one", "statement.negative"),
    ("id like a refund", "statement.positive"),
    ("thx 😊", "exclamation.greeting"),
    ("wowww", "exclamation.interjection"),
    ("I don’t mind.", "statement.negative"),
    ("You ski , do n't you ?", "question.tag"),
    ("I don ’ t ski .", "statement.negative"),
    ("Well, uh, do you, do you ski much,", "question.yes-no"),
    ("It's not, uh, not far.", "statement.negative"),
]
CASES = [(text, function) for function, texts in EXAMPLES.items() for text in texts] + CLOSE_CALLS + CHAT


def test_every_function_has_examples() -> None:
    assert tuple(EXAMPLES) == FUNCTIONS


@pytest.mark.parametrize(("text", "function"), CASES)
def test_turn_gets_its_function(text: str, function: str) -> None:
    assert turn_function(sentence_functions(text)) == function


def test_sentences_are_labelled_in_order() -> None:
    functions = sentence_functions("Hi! Dr. Roy paid $4.50 at 9 a.m. today. Did you?! See www.example.com/a?b")
    assert functions[:3] == ["exclamation.greeting", "statement.positive", "question.backchannel"]
    assert len(functions) == 4


@pytest.mark.parametrize("text", ["", "  ", "?!", "...", ":)", "😊"])
def test_signs_alone_make_no_sentence(text: str) -> None:
    assert sentence_functions(text) == []


def test_patterns_match_whole_words() -> None:
    asks = pattern("DO not? you (!_ing) ... or not $")
    assert asks.match("did you call her or not ")
    assert not asks.match("did you calling or not ")
    assert not asks.search("undid you call or not ")


_PIECES = [
    "oh",
    "uh",
    "do",
    "you",
    "not",
    "or",
    "what",
    "please",
    "is",
    "it",
    "no",
    "n't",
    "'s",
    "_",
    ",",
    ".",
    "?",
    "!",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.lists(st.sampled_from(_PIECES)).map(" ".join))
def test_any_text_gets_valid_names(text: str) -> None:
    assert set(sentence_functions(text)) <= set(FUNCTIONS)
