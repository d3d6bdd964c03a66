"""The function of each sentence of an English chat turn, told from its wording."""

from rejoinder.functions.rules.english_exclamations import exclamation_function, is_exclamative, is_greeting
from rejoinder.functions.rules.english_imperatives import imperative_function
from rejoinder.functions.rules.english_questions import is_lone_tag, question_function
from rejoinder.functions.rules.english_rhetorical import awaits_own_answer
from rejoinder.functions.rules.english_statements import statement_function
from rejoinder.functions.rules.english_text import Sentence, split_sentences

# After an order these soften it, and ask nothing: "wait here, okay?".
_COMPLIANCE_TAGS = ("okay ", "alright ", "all right ", "yeah ", "will you ", "would you ", "will not you ", "shall we ")


def sentence_functions(text: str) -> list[str]:
    """Return the function of each sentence, in order. Signs alone make no sentence, nor does a later "uh"."""
    functions: list[str] = []
    asked_idly = False
    for sentence in split_sentences(text):
        if functions and sentence.is_filler():
            continue
        function = _function(sentence)
        if function == "question.backchannel" and functions and is_lone_tag(sentence):
            function = "question.tag"
        elif asked_idly and function.startswith("statement"):
            functions[-1] = "question.rhetorical"
        asked_idly = function == "question.wh" and awaits_own_answer(sentence)
        functions.append(function)
    return functions


def _function(sentence: Sentence) -> str:
    if sentence.text in ("how do you do ", "hello "):  # greetings even with a question mark
        return "exclamation.greeting"
    question = question_function(sentence)
    if question == "question.tag" and sentence.text.endswith(_COMPLIANCE_TAGS):
        return imperative_function(sentence) or question
    if question and not is_exclamative(sentence):
        return question
    # Before imperatives, since "take care" and "have a good day" order nothing.
    if is_greeting(sentence):
        return "exclamation.greeting"
    return imperative_function(sentence) or exclamation_function(sentence) or statement_function(sentence)
