import json
import re
from dataclasses import replace
from pathlib import Path

import openai
import pytest
from conftest import FORMS
from hypothesis import given
from hypothesis import strategies as st
from servers import said, serving

from rejoinder import Bot
from rejoinder.serving.chat_request import ChatRequest
from rejoinder.serving.names import distinct_names, resolve, with_families
from rejoinder.serving.plain_api import LabelRequest, ReplyRequest, ScoreRequest
from rejoinder.serving.served import Rules

POST = "We enjoy tea."
CHAT = "/v1/chat/completions"


@pytest.fixture(scope="module")
def server(bot):
    codec = bot.model.codec
    terse = Bot(replace(bot.model, codec=replace(codec, text=replace(codec.text, reply_window=3))))
    with serving({"bot": bot, "a/terse:1": terse}) as running:
        yield running


def create(server, **options):
    return server.openai.chat.completions.create(**{"model": "bot", "messages": said(POST), **options})


def contents(completion):
    return [choice.message.content for choice in completion.choices]


def texts(replies):
    return [reply.text for reply in replies]


def test_choices_are_the_bots_replies_and_usage_counts_their_tokens(server, bot):
    completion, expected = create(server, n=3), bot.reply(POST, n=3)
    found = [(c.index, c.message.content, c.sentence_function, c.score, c.finish_reason) for c in completion.choices]
    assert found == [(i, r.text, r.function, pytest.approx(r.score), "stop") for i, r in enumerate(expected)]
    read, *written = map(len, bot.model.codec.tokenizer.encode([POST, *texts(expected)]))
    usage = completion.usage
    assert (usage.prompt_tokens, usage.completion_tokens) == (read, sum(written))
    assert usage.total_tokens == read + sum(written)


def test_a_stream_adds_up_to_the_same_completion(server):
    whole = create(server, n=3)
    options = {"n": 3, "stream_options": {"include_usage": True}}
    with server.openai.chat.completions.stream(model="bot", messages=said(POST), **options) as stream:
        joined = stream.get_final_completion()
    assert (contents(joined), joined.usage) == (contents(whole), whole.usage)
    assert [(c.message.role, c.finish_reason, c.sentence_function) for c in joined.choices] == [
        ("assistant", "stop", choice.sentence_function) for choice in whole.choices
    ]
    *steps, last = create(server, stream=True, **options)
    assert not last.choices and last.usage and not any(step.usage for step in steps)
    assert all(chunk.choices and chunk.usage is None for chunk in create(server, stream=True))
    raw = server.http.post(CHAT, json={"model": "bot:exclamation", "messages": said(POST), "stream": True})
    assert raw.headers["content-type"].startswith("text/event-stream")
    assert raw.text.endswith("data: [DONE]\n\n") and raw.text.isascii()


def test_what_front_ends_send_besides_the_last_user_message_is_ignored(server, bot):
    parts = [{"type": "text", "text": "They miss"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    messages = [
        {"role": "system", "content": "Talk of golf."},
        {"role": "developer", "content": [{"type": "text", "text": "Talk of snow."}]},
        *said("I like rice."),
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "jazz", "tool_call_id": "1"},
        {"role": "user", "name": "Ann", "content": [*parts, {"type": "text", "text": "soup."}]},
        {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]},
    ]
    nulls = dict.fromkeys(set(ChatRequest.model_fields) - {"model", "messages", "tool_choice"})
    others = {"tools": [{"type": "function"}], "tool_choice": "auto", "presence_penalty": 1, "top_k": 40}
    completion = create(server, model="gpt-4o-mini", messages=messages, extra_body=nulls | others)
    assert (completion.model, contents(completion)) == ("bot", texts(bot.reply("They miss\nsoup.")))


def test_the_models_name_or_the_body_steers(server):
    listed = [model.id for model in server.openai.models.list()]
    assert listed[:2] == ["bot", "a/terse:1"]
    assert {name for name in listed if name.startswith("bot:")} == {f"bot:{name}" for name in [*FORMS, "question"]}
    assert server.openai.models.retrieve("a/terse:1:question").sentence_function == "question"
    for name in FORMS:
        assert contents(create(server, model=f"bot:{name}"))[0] in [form.format("tea") for form in FORMS[name]]
    overruled = create(server, model="bot:question", extra_body={"sentence_function": "exclamation"})
    assert contents(overruled) == ["Wow, tea! 🎉"]
    for call in (lambda: create(server, model="bto"), lambda: server.openai.models.retrieve("bot:plea")):
        with pytest.raises(openai.NotFoundError, match="Choose from: bot, a/terse:1"):
            call()


def test_a_temperature_samples_by_the_seed_and_zero_gives_the_best(server, bot):
    for options in ({"temperature": 2, "seed": 5}, {"temperature": 1.5, "top_p": 0.9, "seed": 6}):
        assert contents(create(server, n=3, **options)) == texts(bot.reply(POST, n=3, **options))
    draws = [tuple(contents(create(server, n=3, temperature=2, seed=seed))) for seed in (-1, -1, -2)]
    assert draws[0] == draws[1] != draws[2]
    for options in ({"temperature": 0, "top_p": 1}, {"temperature": 1e-9}, {"temperature": 1, "top_p": 0}):
        assert contents(create(server, n=3, **options)) == texts(bot.reply(POST, n=3))


@pytest.mark.parametrize(
    ("options", "content", "reason", "tokens"),
    [
        ({"max_tokens": 3}, "Is tea any", "length", 3),
        ({"max_tokens": 9, "max_completion_tokens": 1}, "Is", "length", 1),
        ({"max_tokens": 5}, "Is tea any good?", "stop", 5),
        ({"stop": " any"}, "Is tea", "stop", 2),
        ({"stop": ["", "good", " tea", "!"], "max_tokens": 4}, "Is", "stop", 1),
        ({"stop": "good", "max_tokens": 2}, "Is tea", "length", 2),
        ({"stop": "Is"}, "", "stop", 0),
        ({"model": "a/terse:1:question.yes-no", "temperature": 0.01}, "Is tea any", "length", 3),
    ],
)
def test_a_cut_reply_says_why(server, options, content, reason, tokens):
    completion = create(server, **{"model": "bot:question.yes-no", **options})
    assert (contents(completion), completion.choices[0].finish_reason) == ([content], reason)
    assert completion.usage.completion_tokens == tokens


def test_the_servers_candidates_and_threshold_hold_for_every_request(bot, tmp_path):
    file, approved = tmp_path / "approved.txt", ["Why tea?", "Golf is fine by me.", "完全没见过。"]
    file.write_text("\n".join(approved), "utf-8")
    first, second, _ = bot.reply(POST, n=3, candidates=file)
    with serving({"bot": bot}, Rules(file, (first.score + second.score) / 2)) as server:
        completion = create(server, n=3, temperature=0.8)
        assert contents(completion) == [first.text, "", ""] and completion.choices[1].score is None
        with server.openai.chat.completions.stream(model="bot", messages=said(POST), n=3) as stream:
            assert contents(stream.get_final_completion()) == contents(completion)
        for least, count in ((0, 1), (1, 0)):
            found = server.http.post("/reply", json={"post": POST, "n": 3, "min_score": least})
            assert len(found.json()["replies"]) == count
        labels = {reply.function for reply in bot.reply(POST, n=3, candidates=file)}
        assert {model.sentence_function for model in server.openai.models.list()} == {None, "question", *labels}
        file.unlink()
        failed = server.http.post("/reply", json={"post": POST})
        assert failed.status_code == 503 and file.name not in failed.text


def test_a_token_limit_leaves_no_half_character(bot):
    with serving({"bot": bot}, Rules(["完全"])) as server:  # three byte tokens each
        assert [contents(create(server, max_tokens=limit))[0] for limit in (2, 3, 5, 6)] == ["", "完", "完", "完全"]


def test_the_plain_endpoints_answer_as_python_does(server, bot):
    options = {"function": "question", "post_function": "statement", "n": 2, "decoding": "beam"}
    replies = [vars(reply) | {"score": pytest.approx(reply.score)} for reply in bot.reply(POST, **options)]
    assert server.http.post("/reply", json={"post": POST, **options}).json() == {"post": POST, "replies": replies}
    pair, score = {"post": POST, "reply": "Why tea?"}, pytest.approx(bot.score([(POST, "Why tea?")])[0])
    assert server.http.post("/score", json=pair).json() == pair | {"score": score}
    assert server.http.post("/label", json={"text": "Why tea?"}).json()["function"] == "question.wh"
    assert server.http.get("/health").json() == {"status": "ok"}


def test_a_model_without_functions_labels_by_the_built_in_rules(helpdesk):
    with serving({"helpdesk": helpdesk}) as server:
        assert server.http.post("/label", json={"text": "Is it late?"}).json()["function"] == "question.yes-no"


def chat(**fields):
    return json.dumps({"messages": said(POST), **fields})


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        (CHAT, "", "required"),
        (CHAT, "{", "not valid JSON"),
        (CHAT, "[]", "The body"),
        (CHAT, b'{"model": "\xff"}', "not valid JSON"),
        (CHAT, chat(messages=said("\ud83d")), "not valid JSON"),
        (CHAT, chat(temperature=float("nan")), "not valid JSON"),
        (CHAT, chat()[:-1] + ', "top_p": 1e999}', "top_p"),
        (CHAT, chat()[:-1] + ', "seed": ' + "9" * 5000 + "}", "not valid JSON"),
        (CHAT, '{"tools": ' + "[" * 100_000, "not valid JSON"),
        (CHAT, chat(messages=[]), '"user"'),
        (CHAT, chat(messages=said(" ")), "empty"),
        (CHAT, chat(messages=said([{"type": "image_url"}])), "empty"),
        (CHAT, chat(messages=said(7)), "messages[0].content"),
        (CHAT, chat(messages=said("a" * 100_001)), "100,000"),
        (CHAT, chat(n=65), "n: "),
        (CHAT, chat(n=True), "n: "),
        (CHAT, chat(temperature=2.5), "temperature"),
        (CHAT, chat(max_tokens=0, stream=True), "max_tokens"),
        (CHAT, chat(stop=[1]), "stop[0]"),
        (CHAT, chat(model="bot:qestion"), 'Did you mean "question"'),
        (CHAT, chat(response_format={"type": "json_object"}), "response_format"),
        (CHAT, chat(tool_choice="required"), "tool_choice"),
        (CHAT, chat(logprobs=True), "logprobs"),
        ("/reply", '{"post": "Hi", "minscore": 1}', "minscore"),
        ("/reply", '{"post": "Hi", "decoding": "beam", "top_p": 0.5}', "apply to sampling"),
        ("/reply", '{"post": "Hi", "post_function": "plea"}', "Unknown function"),
        ("/score", '{"post": "Hi"}', "reply"),
    ],
    ids=lambda value: ascii(value[-30:]),
)
def test_bad_input_gets_openais_error_body_and_no_log(server, caplog, path, body, message):
    response = server.http.post(path, content=body, headers={"Content-Type": "application/json"})
    error = response.json()["error"]
    assert (response.status_code, error["type"]) == (400, "invalid_request_error")
    assert message in error["message"] and set(error) == {"message", "type", "param", "code"}
    assert not caplog.records


def test_a_wrong_path_method_or_media_type_gets_the_error_body_too(server):
    responses = [server.http.post("/chat/completions"), server.http.get(CHAT), server.http.post(CHAT, content=chat())]
    assert [response.status_code for response in responses] == [404, 405, 415]
    assert all(response.json()["error"]["message"] for response in responses)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["role", "content", "type", "text"]), inner),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("path", "request_type", "good"),
    [
        (CHAT, ChatRequest, {"messages": said(POST)}),
        ("/reply", ReplyRequest, {"post": POST}),
        ("/score", ScoreRequest, {"post": POST, "reply": POST}),
        ("/label", LabelRequest, {"text": POST}),
    ],
)
@given(data=st.data())
def test_no_value_of_any_field_fails_the_server(server, path, request_type, good, data):
    body = good | {data.draw(st.sampled_from(list(request_type.model_fields))): data.draw(values)}
    response = server.http.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert response.status_code in (200, 400, 404)


def test_clashing_folders_get_names_that_tell_them_apart():
    folders = ["/x/a/bot", "/x/b/bot/", "/y/b/bot", "/x/other", "/x/other/../other", "/bot"]
    assert distinct_names(folders) == ["a/bot", "x/b/bot", "y/b/bot", "other", "other-2", "bot"]


@pytest.mark.parametrize(
    ("asked", "meant"),
    [
        (None, ("bot", None)),
        ("bot:v2", ("bot:v2", None)),
        ("bot:v2:ask:twice", ("bot:v2", "ask:twice")),
        ("bot:v20", ("bot", "v20")),
        ("gpt-2", ("gpt-2", None)),
        ("gpt-4o:question", ("bot", "question")),
    ],
)
def test_the_longest_served_name_wins(asked, meant):
    assert resolve(asked, ["bot", "bot:v2", "gpt-2"]) == meant


def test_a_family_is_listed_once_and_before_its_members():
    assert with_families(["a.x", "b", "a.y", "a", ".net"]) == ["a", "a.x", "a.y", "b", ".net"]


def test_the_documented_example_runs(server, capsys):
    page = (Path(__file__).parent.parent / "docs" / "serving.md").read_text("utf-8")
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    exec(example.replace("http://127.0.0.1:8000", server.url) + "client.close()", {})
    assert capsys.readouterr().out.count(" question.") == 3
