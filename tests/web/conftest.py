import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.web.harness import Visitor, serving


@pytest.fixture
def url():
    with serving() as address:
        yield address


@pytest.fixture
def visitor(url):
    with_cookie = Visitor(url)
    yield with_cookie
    with_cookie.close()


# Not for the session: while Playwright is open, its event loop is this thread's.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    offline = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def visit(browser):
    """Open an address in a new browser profile."""
    contexts, faults, hosts = [], [], set()

    def heard(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def open_page(address, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", heard)
        page.on("request", lambda r: hosts.add(urlsplit(r.url.removeprefix("blob:")).hostname))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert (faults, hosts) == ([], {"127.0.0.1"})
