import pytest
from browser import open_page
from playwright.sync_api import expect
from servers import serving

from rejoinder import Pair
from rejoinder.serving.served import Rules

POST = "We enjoy tea."
MARKUP = '</script><img src=x onerror="alert(1)"><b>'


@pytest.fixture(scope="module")
def page():
    with open_page() as opened:
        yield opened


def suggestions(page, column=0):
    return page.locator(".column").nth(column).locator(".suggestion > .text")


def test_typing_steering_and_comparing_two_models(page, bot, helpdesk):
    with serving({"bot": bot, "helpdesk": helpdesk}) as server:
        page.goto(server.url)
        page.get_by_label("Post").fill(POST)
        for column, model in enumerate([bot, helpdesk]):
            expect(suggestions(page, column)).to_have_text([reply.text for reply in model.reply(POST, n=3)])
        first, second = page.locator(".column").all()
        assert first.bounding_box()["y"] == second.bounding_box()["y"]

        page.get_by_role("button", name="question").click()
        page.get_by_role("button", name="wh", exact=True).click()
        steered = bot.reply(POST, n=3, function="question.wh")
        expect(suggestions(page)).to_have_text([reply.text for reply in steered])
        expect(first.locator(".facts")).to_have_text([f"question.wh{reply.score:.2f}" for reply in steered])
        expect(second).to_contain_text("This model has no “question.wh” replies.")
        second.get_by_label("Model").select_option("bot")
        expect(suggestions(page, 1)).to_have_text([reply.text for reply in steered])
    page.get_by_role("button", name="Suggest").click()
    expect(first).to_contain_text("The server does not answer")


def test_behind_a_key_markup_in_posts_replies_and_names_stays_text(page, bot):
    reply, function = f"Why tea? {MARKUP}{'w' * 200}", f"{MARKUP}:odd"
    with serving({MARKUP: bot}, Rules([Pair("", reply, None, function)]), api_key="sesame") as server:
        page.goto(server.url)
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("That is not the key")).to_be_visible()
        page.get_by_label("API key").fill("sesame")
        page.keyboard.press("Enter")
        page.get_by_role("button", name=function).click()
        page.get_by_label("Post").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(suggestions(page)).to_have_text([reply])
        expect(page.locator(".column h2, .facts .chip")).to_have_text([MARKUP, function])
        assert page.locator("img, b").count() == 0 and "sesame" not in page.content()
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_reference_shows_every_endpoint_and_runs_no_script_but_its_own(page, bot):
    with serving({"bot": bot}) as server:
        page.goto(f"{server.url}/docs")
        expect(page.locator("#contents a")).to_have_text(list(server.http.get("/openapi.json").json()["paths"]))
        expect(page.locator("#suggest_replies")).to_contain_text("min_score")
        page.evaluate("document.body.append(element('script', '', 'window.ran = true'))")
        assert page.evaluate("window.ran") is None
