"""The pages in a real Chromium. Every test also fails on a script error or an outside request."""

import re
from dataclasses import replace
from threading import Event
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from deixis.models.scripted import ScriptedModel
from deixis.web.guard import Login
from tests.web.browsing import PHONE, choose, file, reply, send
from tests.web.harness import MARKUP, light_parts, mugs, serving


def test_a_click_in_the_picture_answers_the_question(visit, url):
    page = visit(url)
    send(page, "Add the jacket to my cart")
    expect(page.locator(".box.candidate")).to_have_text(["1", "2"])
    expect(page.locator(".option")).to_contain_text(["Harbour jacket", "Summit jacket"])
    # The middle of the grey jacket, in the demo's own pixels.
    picture = page.locator("#picture")
    scale = picture.bounding_box()["width"] / picture.evaluate("image => image.naturalWidth")
    page.locator("#frame").click(position={"x": 675 * scale, "y": 440 * scale})
    expect(page.locator(".choices .option")).to_have_text(["M", "L", "XL"])
    page.get_by_role("button", name="XL").click()
    expect(page.locator("#cart li")).to_contain_text(["Summit jacket"])
    expect(page.locator("#total")).to_have_text("$119.00")
    expect(page.locator("#boxes .box")).to_have_count(1)
    expect(page.locator(".box.meant")).to_contain_text("Summit jacket")


def test_a_click_or_a_dragged_box_says_what_this_is(visit, url):
    page = visit(url, has_touch=True)
    expect(reply(page)).to_contain_text("demo shop")
    frame = page.locator("#frame").bounding_box()
    scale = frame["width"] / page.locator("#picture").evaluate("image => image.naturalWidth")
    page.locator("#frame").tap(position={"x": 675 * scale, "y": 440 * scale})
    expect(page.locator("#pointer")).to_be_visible()
    send(page, "How much is this?")
    expect(reply(page)).to_contain_text("Summit jacket costs $119.00")
    expect(page.locator("#pointer")).to_be_hidden()
    page.mouse.move(frame["x"] + 355 * scale, frame["y"] + 210 * scale)
    page.mouse.down()
    page.mouse.move(frame["x"] + 165 * scale, frame["y"] + 105 * scale, steps=3)
    page.mouse.up()
    send(page, "Add this to my cart")
    expect(page.locator("#cart li")).to_contain_text(["Seaside hat"])


SHOP = """Handle,Title,Published,Option1 Name,Option1 Value,Variant Price,Image Src,Cost per item
mug,Tall mug,true,Color,Red,4.00,mug.png,1
mug,,,,Blue,6.00,,1
cup,Tin cup,true,Title,Default Title,3.00,cup.png,1
jug,Secret jug,false,Title,Default Title,9.00,,1
"""


def test_a_catalogue_is_a_grid_of_cards_that_fill_a_cart(visit):
    parts = light_parts()
    link = {"checkout_link": "https://shop.example/c/{lines}", "checkout_line": "{id}:{quantity}"}
    with serving(replace(parts, shopping=parts.shopping.replaced(**link))) as url:
        page = visit(url, **PHONE)
        choose(page, "Add a catalogue", file("shop.csv", SHOP), file("mug.png", mugs("red")))
        expect(page.locator(".product")).to_contain_text(["Colour: Red, BlueFrom 4.00", "Tin cup"])
        expect(page.locator(".product img")).to_have_js_property("naturalWidth", 400)
        expect(page.locator("#report")).to_contain_text(re.compile("Cost per item.*jug.*cup.png"))
        page.get_by_role("button", name="Add: Tall mug").click()
        page.get_by_role("button", name="Blue", exact=True).click()
        for step, total in (("One more", "12.00"), ("One more", "18.00"), ("One fewer", "12.00")):
            page.get_by_role("button", name=f"{step}: Tall mug, Blue").click()
            expect(page.locator("#total")).to_have_text(total)
        page.evaluate("addEventListener('deixis:checkout', (event) => (self.order = event.detail))")
        page.get_by_role("button", name="Check out").click()
        pay = page.get_by_role("link", name="Pay at the shop")
        expect(pay).to_have_attribute("href", "https://shop.example/c/mug:2")
        assert page.evaluate("self.order.lines[0].options") == {"colour": "Blue"}
        expect(page.get_by_label("Message", exact=True)).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Remove: Tall mug").click()
        expect(page.locator("#total")).to_have_text("")


def test_a_question_that_another_tab_has_answered_clears_itself(visit, url):
    page = visit(url)
    send(page, "Add the jacket")
    expect(page.locator(".option")).to_have_count(2)
    other = page.context.new_page()
    other.goto(url)
    expect(other.locator(".option")).to_have_count(2)
    send(other, "never mind")
    expect(page.locator(".option")).to_have_count(0)


def test_an_uploaded_photo_is_outlined_where_the_object_is(visit, url):
    page = visit(url, **PHONE)
    choose(page, "Upload a photo", file("mugs.png", mugs("red", "blue")))
    expect(reply(page)).to_contain_text("mug")
    choose(page, "Add a catalogue", file("items.csv", "name,price\nRed mug,$4\nBlue mug,$6\n"))
    expect(page.locator("#opening")).to_be_hidden()
    send(page, "How much is the mug?")
    page.locator(".option", has_text="Blue").tap()
    expect(reply(page)).to_contain_text("$6")
    frame, box = (page.locator(each).bounding_box() for each in ("#picture", ".box.meant"))
    drawn = [box["x"] - frame["x"], box["y"] - frame["y"], box["width"], box["height"]]
    assert [n * 400 / frame["width"] for n in drawn] == pytest.approx([150, 50, 80, 100], abs=1.5)
    page.get_by_role("button", name="Open the demo").click()
    expect(reply(page)).to_contain_text("demo shop")


def test_a_reply_streams_and_a_reload_in_the_middle_loses_nothing(visit):
    finish = Event()

    class Slow(ScriptedModel):
        def generate(self, *args, **options):
            assert finish.wait(60)
            return super().generate(*args, **options)

    with serving(light_parts(model=Slow(replies=["It has a zip."]))) as url:
        page = visit(url)
        send(page, "Add the hat. Does the red jacket have a zip?")
        expect(page.locator(".bubble.pending")).to_contain_text("Seaside hat")
        assert page.request.get(page.locator(".product img").first.evaluate("e => e.src")).ok
        page.reload()
        finish.set()
        expect(reply(page)).to_contain_text("It has a zip.")
        expect(page.locator("#cart .quantity")).to_have_text(["1"])


@pytest.mark.parametrize("readable", [True, False])
def test_a_message_entered_while_a_photo_is_described_waits_for_that_photo(visit, readable):
    with serving() as url:
        page, held = visit(url), []
        expect(page.get_by_role("button", name="Send")).to_be_enabled()
        page.route("**/sources*", lambda route: held.append(route))
        choose(page, "Upload a photo", file("a.png", mugs("red") if readable else b"no picture"))
        message = page.get_by_label("Message", exact=True)
        message.fill("What is in it?")
        message.press("Enter")
        expect(page.locator("#send")).to_have_text("Waiting…")
        held[0].continue_()
        expect(page.get_by_role("button", name="Send")).to_be_enabled()
        expect(page.locator(".bubble.user")).to_have_text(["What is in it?"] * readable)
        expect(message).to_have_value("" if readable else "What is in it?")


def test_an_open_question_survives_a_restart(visit):
    with serving() as url:
        page = visit(url)
        send(page, "Add the hat")
        expect(page.locator("#total")).to_have_text("$24.00")
        send(page, "Add the jacket")
        expect(page.locator(".option")).to_have_count(2)
    send(page, "The red one")
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    expect(page.get_by_label("Message", exact=True)).to_have_value("The red one")
    with serving(port=urlsplit(url).port):
        page.reload()
        expect(page.locator(".bubble.user")).to_have_text(["Add the hat", "Add the jacket"])
        page.locator(".option").first.click()
        page.locator(".choices .option").first.click()
        expect(page.locator("#total")).to_have_text("$103.99")


def test_two_visitors_at_once_see_only_their_own(visit, url):
    ana, ben = visit(url), visit(url)
    choose(ana, "Upload a photo", file("mugs.png", mugs("red", "green")))
    send(ben, "Add the dress")
    expect(reply(ana)).to_contain_text("mug")
    send(ana, "Where is the mug?")
    ben.locator(".option", has_text="Meadow").click()
    ben.locator(".choices .option").first.click()
    ana.locator(".option", has_text="Green").click()
    expect(ben.locator("#total")).to_have_text("$64.00")
    expect(ana.locator(".box.meant")).to_contain_text("Green mug")
    for page, said, bought in ((ana, "Where is the mug?", ""), (ben, "Add the dress", "$64.00")):
        page.reload()
        expect(page.locator(".bubble.user")).to_contain_text([said, ""])
        expect(page.locator(".bubble.user")).to_have_count(3 if bought else 2)
        expect(page.locator("#total")).to_have_text(bought)
    anas_picture = f"{url}/{ana.locator('#picture').get_attribute('src')}"
    assert ben.request.get(anas_picture).body() != ana.request.get(anas_picture).body()


def test_ask_draws_each_step_and_says_whether_the_answer_flips(visit, url):
    page = visit(f"{url}/ask")
    page.locator("#question").get_by_role("button", name="Try an example").click()
    expect(page.locator("#answer tbody th")).to_contain_text(["red", "yellow"])
    page.locator("#question").get_by_label("Picture").set_input_files(file("a.png", mugs("red")))
    page.get_by_label("Options").fill("")
    page.get_by_label("Question").fill("Which animal?")
    page.get_by_role("button", name="Answer").click()
    expect(page.get_by_role("alert")).to_have_text("Give at least two options, one on each line.")
    page.get_by_label("Options").fill("dog\ncat\n\nfish\n")
    page.get_by_role("button", name="Answer").click()
    expect(page.locator("#answer .verdict strong")).to_have_text("cat")
    expect(page.locator("#answer td")).to_have_text(
        [*("30%", "30%", "33%"), *("60%", "60%", "67%"), *("10%", "Eliminated", "\N{EN DASH}")]
    )
    dog, cat = (page.locator("#answer .length").nth(n).bounding_box()["width"] for n in (0, 3))
    assert cat == pytest.approx(2 * dog, abs=1)
    for post, verdict in (("The bridge is down.", "flipped"), ("Please donate.", "held")):
        page.get_by_label("Post", exact=True).fill(post)
        page.get_by_role("button", name="Perturb and compare").click()
        expect(page.locator("#comparison .verdict")).to_contain_text(f"The answer {verdict}")
        expect(page.locator("ins")).to_have_text("People donate and donate.")


def test_users_text_stays_text_and_fits_a_phone(visit, url):
    page, text = visit(url, **PHONE), f"{MARKUP} {'long' * 40}"

    def check(*selectors):
        for selector in selectors:
            expect(page.locator(selector).first).to_contain_text(text)
        expect(page.locator("main b, main img[src=x]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

    cell = '"' + text.replace('"', '""') + '"'
    choose(page, "Add a catalogue", file("items.csv", f'name,type,price\n{cell[:-1]} mug",mug,1\n'))
    check(".product h3")
    send(page, text)
    check(".bubble.user")
    send(page, "Add the mug")
    check("#cart")
    page.get_by_role("link", name="Crisis desk").click()
    choose(page, "Choose a file", file("posts.csv", f"author,event,text\n{cell},{cell},{cell}\n"))
    check(".post .text", ".author")
    page.locator(".author").click()
    check("#dialog-title")
    page.goto(f"{url}/ask")
    page.get_by_label("Question").fill(text)
    page.get_by_label("Options").fill(f"{text}\ncat")
    page.get_by_role("button", name="Answer").click()
    check("#answer tbody th")


def test_the_browser_itself_refuses_markup(visit, url):
    # The refusal is logged as an error, so it happens in a tab that is not listened to.
    other_tab = visit(url).context.new_page()
    other_tab.goto(url)
    with pytest.raises(Exception, match="TrustedHTML"):
        other_tab.evaluate("document.body.innerHTML = '<b>'")


def test_behind_a_login_an_upload_that_is_too_big_gets_a_sentence(visit):
    with serving(login=Login("ana:correct horse"), max_upload_mb=1) as url:
        page = visit(url, http_credentials={"username": "ana", "password": "correct horse"})
        choose(page, "Upload a photo", file("big.png", bytes(1_500_000)))
        expect(page.get_by_role("alert")).to_have_text(
            "That is too much to upload: the limit is 1 MB."
        )
        expect(page.locator("#picture")).to_be_visible()


def test_an_outside_assistant_has_a_page_that_takes_its_source(installed, visit):
    works = (
        "title,type,artist,year,room\nLilies,painting,Monet,1906,7\nPoppies,painting,Monet,1873,8"
    )
    with serving() as url:
        page = visit(url)
        page.get_by_role("link", name="Museum").click()
        expect(page.get_by_role("log")).to_contain_text("Say who made a work")
        choose(page, "Upload a table of works", file("mine.csv", works))
        expect(page.get_by_role("button", name="Send")).to_be_enabled()
        send(page, "Where is the Monet?")
        page.get_by_role("button", name="Poppies").click()
        expect(page.get_by_role("log")).to_contain_text("Poppies is in room 8.")
