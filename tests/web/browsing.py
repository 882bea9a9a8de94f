"""What a person does in a browser."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
expect.set_options(timeout=30_000)


def file(name, content):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def choose(page, button, *files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(list(files))


def send(page, message):
    page.get_by_label("Message", exact=True).fill(message)
    page.get_by_role("button", name="Send").click()


def reply(page):
    return page.locator(".bubble.assistant").last
