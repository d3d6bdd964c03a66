"""The questions that raters answer about each reply."""

from dataclasses import dataclass

from rejoinder.settings import check_choice

FUNCTION = "function"  # the question's name


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    grades: dict[int, str]  # each is a digit, and so a key to press
    hint: str = ""


def _scale(*labels: str) -> dict[int, str]:
    return dict(enumerate(labels, start=1))


RUBRICS = {
    "overall": [  # Zhang et al. 2018
        Question(
            "quality",
            "How good is the reply?",
            _scale(
                "Not fluent, or illogical",
                "Fluent, but unrelated to the post",
                "Weakly related: it would fit many posts",
                "Strongly related to the post",
                "Strongly related, and as a person would say it",
            ),
        )
    ],
    "aspects": [  # Gao et al. 2020, who do not word the grades
        Question(
            "fluency",
            "Is the reply grammatical?",
            _scale("Unreadable", "Many errors", "Some errors", "A small slip", "Flawless"),
        ),
        Question(
            "relevance",
            "Is it a relevant reply to the post?",
            _scale("Unrelated", "Barely", "Partly", "Mostly", "Fully"),
        ),
        Question(
            "informativeness",
            "Does it say anything meaningful about the post?",
            _scale("Nothing", "Very little", "Something", "A good deal", "A great deal"),
        ),
    ],
}
_AUTHORS = {"zhang": "overall", "gao": "aspects"}
_MEANINGS = {  # a rater need not know the taxonomy
    "statement": "It tells something.",
    "statement.positive": "An assertion, as in “We took the train.”",
    "statement.negative": "A negated statement, as in “I didn't order that.”",
    "statement.question-word": "A statement with a question word, as in “I forgot where I left it.”",
    "statement.double-negative": "Two negations that affirm, as in “That's not unusual.”",
    "statement.other": "A fragment, as in “Next Tuesday.”",
    "question": "It asks something.",
    "question.wh": "It asks who, what, where, when, why or how.",
    "question.yes-no": "A question that yes or no would answer.",
    "question.a-not-a": "It asks for a thing or its negation, as in “Do you want it or not?”",
    "question.alternative": "It offers a choice, as in “Rice or noodles?”",
    "question.tag": "A statement and then a check, as in “It's free, isn't it?”",
    "question.rhetorical": "A question that expects no answer, as in “Who cares?”",
    "question.backchannel": "A question that only shows attention, as in “Oh, really?”",
    "question.open": "It hands the topic over, as in “And you?”",
    "imperative": "It tells or asks someone to do something, or not to.",
    "imperative.request": "A polite demand or a proposal, as in “Could you send it again?”",
    "imperative.dissuade": "Advice against something, as in “Don't rush.”",
    "imperative.command": "A blunt order, as in “Close the door.”",
    "imperative.forbid": "A prohibition, as in “You must not smoke here.”",
    "exclamation": "Strong feeling, or a greeting.",
    "exclamation.plain": "Strong feeling, as in “What a mess!”",
    "exclamation.interjection": "Strong feeling with an interjection, as in “Wow, that was quick!”",
    "exclamation.greeting": "A greeting, wish, farewell or thanks.",
}


def check_rubric(name: str) -> str:
    chosen = check_choice("rubric", name, [*RUBRICS, *_AUTHORS])
    return _AUTHORS.get(chosen, chosen)


def questions(rubric: str, function: str | None) -> list[Question]:
    if function is None:
        return RUBRICS[rubric]
    text, hint = f"Does the reply have the function “{function}”?", _MEANINGS.get(function.casefold(), "")
    return [*RUBRICS[rubric], Question(FUNCTION, text, {0: "No", 1: "Yes"}, hint)]
