"""The widget on a page of another origin, in Chromium."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.web.harness import CATALOGUE, MARKUP, light_parts, serving

PAGE = """<!doctype html><title>A shop</title><link rel="icon" href="data:,">
<style>button, p {{ color: red; font-size: 40px }}</style>
<script type="application/ld+json">{{"@type": "Product", "sku": "T-1"}}</script>
<script>heard = []; for (const name of ["cart", "checkout"])
  addEventListener(`deixis:${{name}}`, (event) => heard.push([name, event.detail]))</script>
<script src="{url}/widget.js" async></script>"""


@contextmanager
def hosting(folder):
    pages = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), pages) as host:
        Thread(target=host.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}"
        host.shutdown()


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "own.csv").write_text(CATALOGUE)
    with hosting(tmp_path) as origin:
        agent = {"embedder": None, "catalogue": tmp_path / "own.csv"}
        with serving(light_parts(agent=agent, server={"only": "shop", "origins": [origin]})) as url:
            (tmp_path / "index.html").write_text(PAGE.format(url=url))
            yield origin


def test_a_shops_page_embeds_the_assistant_and_hears_of_the_cart(shop, visit):
    page = visit(shop)
    page.get_by_role("button", name="Ask the shop").click()

    def say(message, reply):
        expect(page.locator(".assistant").last).not_to_have_text("…", timeout=60_000)
        page.get_by_label("Message", exact=True).fill(message)
        page.keyboard.press("Enter")
        expect(page.locator(".assistant").last).to_contain_text(reply, timeout=60_000)

    say("does this come in blue?", "Yes")
    page.get_by_role("button", name="Add: Tee").click()
    expect(page.locator(".assistant").last).to_contain_text("Added 1 x Tee, blue", timeout=60_000)
    page.get_by_role("button", name="Check out").click()
    expect(page.locator(".assistant").last).to_contain_text("pay the shop")
    (first, cart), (second, order) = page.evaluate("heard")
    assert (first, cart["total"], second, order["lines"][0]["sku"]) == (
        "cart",
        "$9.00",
        "checkout",
        "T-2",
    )
    page.reload()
    page.get_by_role("button", name="Ask the shop").click()
    expect(page.get_by_text("Cart (1) $9.00")).to_be_visible()
    page.get_by_label("Message", exact=True).fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".user").last).to_have_text(MARKUP)
    assert (page.title(), page.evaluate("heard"), page.context.cookies()) == ("A shop", [], [])


def test_another_origin_gets_no_widget(shop, browser, tmp_path):
    with hosting(tmp_path) as stranger, browser.new_page() as page:
        with page.expect_event("pageerror"):
            page.goto(stranger)
        expect(page.locator("#deixis-widget")).to_have_count(0)
