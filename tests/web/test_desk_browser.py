"""The crisis desk in a real Chromium, with the real signals."""

import json
import re
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import openpyxl
import pytest
from playwright.sync_api import expect

from deixis.core.post import Label, Post
from deixis.core.signals import Signals
from tests.web.browsing import PHONE, choose, file, reply, send
from tests.web.harness import DAMAGE, DONATION, PEOPLE, POSTS, light_parts, mugs, serving, turnstile

CALLS = """id,author,time,text
1,ana,2024-05-01 08:00,We have had no drinking water for two days in Jacmel
2,ben,2024-05-01 09:00,"Trapped on the roof in Carrefour, send a boat NOW"
3,cyd,2024-05-01 10:00,Lovely football today
"""


def case(page, id):
    return page.locator(f'.case[data-id="{id}"]')


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def unheard(page):
    """Keep a page from learning of others' changes, as in the second before it would."""
    page.route("**/pulse?*", lambda route: route.abort())
    expect(page.locator("#offline")).to_be_visible()


@pytest.fixture
def pair(visit, url):
    ana, ben = (visit(f"{url}/crisis?desk=shared") for _ in "ab")
    for page, name in ((ana, "Ana"), (ben, "Ben")):
        page.get_by_label("Your name").fill(name)
    choose(ana, "Add posts", file("calls.csv", CALLS))
    for page in (ana, ben):
        expect(page.locator("#job-text")).to_contain_text("Triaged 3")
    return ana, ben


def filled(count, status="answered"):
    parts = light_parts()
    with closing(parts.crisis.store) as store:
        store.add(Post(id=f"{n:02}", text=f"Post {n:02}") for n in range(count))
        label = Label(category=DAMAGE, status=status)
        store.cases.file([(f"{n:02}", label, Signals(urgency=1 - n / 100)) for n in range(count)])
    return parts


def test_from_a_dropped_file_to_the_export(visit, url, tmp_path):
    page = visit(f"{url}/crisis")
    expect(page.get_by_text("Drop a file of posts here")).to_be_visible()
    dropped = page.evaluate_handle(
        """([table, picture]) => {
            const dropped = new DataTransfer();
            dropped.items.add(new File([table], "posts.csv"));
            dropped.items.add(new File([new Uint8Array(picture)], "bridge.png"));
            return dropped;
        }""",
        [POSTS + "5,dee,2024-05-02 07:00,Slowly does it,\n", list(mugs("red"))],
    )
    page.locator("#desk").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.locator("#job-text")).to_have_text("Triaging: 4 of 5 posts…")
    turnstile.release()
    expect(page.locator("#job-text")).to_have_text("Added 5 posts. Triaged 5 posts.")
    case(page, 1).scroll_into_view_if_needed()
    expect(case(page, 1).locator("img")).to_have_js_property("naturalWidth", 240)

    press(case(page, 1).locator(".post").first, "ana")
    expect(page.get_by_role("dialog").locator(".text")).to_contain_text(["Route 9", "blankets"])
    press(page, "Close")

    case(page, 2).get_by_label("Label").select_option(DONATION)
    press(case(page, 2), "Save")
    expect(case(page, 2)).to_contain_text("Reviewed")
    page.get_by_label("Review").select_option("reviewed")
    page.reload()
    expect(page.locator("#queue .text")).to_have_text(["Injured people are waiting by the bridge"])
    press(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").click()
    download.value.save_as(tmp_path / "posts.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "posts.xlsx").active.values
    assert (row[0], row[5], row[8]) == ("2", DONATION, "person")
    press(page, "Close")

    send(page, "What has cyd posted?")
    expect(reply(page)).to_contain_text("Lovely football")
    press(page, "Show 1 post in the queue")
    expect(page.locator("#queue .text")).to_have_text(["Lovely football today"])


def test_the_demo_desk_fills_itself_and_a_click_picks_an_author(visit, url):
    page = visit(f"{url}/crisis")
    page.get_by_role("link", name="Try the demo posts").click()
    expect(page.locator("#job-text")).to_contain_text("Triaged")
    press(page, "Which posts report damage?")
    send(page, "Show that author's history")
    expect(reply(page)).to_contain_text("Which author do you mean?")
    author = re.search(r"^2\. .*?(@\w+)", reply(page).inner_text(), re.MULTILINE)[1]
    page.locator(".option").nth(1).click()
    expect(reply(page).locator("p").first).to_contain_text(author)
    press(page, "Clear")
    expect(page.get_by_text("Drop a file of posts here")).to_be_visible()


def test_two_people_see_each_others_work_without_a_reload(pair):
    ana, ben = pair
    expect(ben.locator("#queue .text")).to_contain_text(["roof", "drinking", "football"])
    press(case(ana, 2), "Take")
    expect(case(ben, 2)).to_contain_text(
        re.compile(r"Assigned to Ana.*Ana, .* UTC: assigned to Ana")
    )
    press(case(ben, 2), "Done")
    expect(case(ana, 2)).to_contain_text("Ben, ")
    press(case(ana, 2), "Undo")
    expect(case(ben, 2)).to_contain_text("Assigned to Ana")
    choose(
        ben,
        "Add posts",
        file(
            "more.csv",
            "author,time,text\nana,2024-05-01 12:00,We are safe now and have water. Thank you",
        ),
    )
    expect(case(ana, 1).locator(".tag").first).to_have_text("Done")
    press(ana, "Report")
    press(ana, "Everything")
    expect(ana.get_by_role("article")).to_contain_text("Called off by the author: 1 case [1]")


def test_a_stale_save_or_undo_overwrites_nothing(pair):
    ana, ben = pair
    unheard(ben)
    for page, category in ((ana, DAMAGE), (ben, DONATION)):
        case(page, 3).get_by_label("Label").select_option(category)
        press(case(page, 3), "Save")
        expect(case(page, 3)).to_contain_text("Reviewed")
    expect(ben.locator("#desk-problem")).to_contain_text("by Ana: labelled infrastructure")
    expect(case(ben, 3).get_by_label("Label")).to_have_value(DAMAGE)
    unheard(ana)
    case(ben, 3).get_by_label("Label").select_option(PEOPLE)
    press(case(ben, 3), "Save")
    expect(case(ben, 3)).to_contain_text("Ben, ")
    press(case(ana, 3), "Undo")
    expect(ana.locator("#desk-problem")).to_contain_text("by Ben: labelled affected")
    expect(case(ana, 3).get_by_label("Label")).to_have_value(PEOPLE)


def test_confirming_unsure_posts_and_pressing_next_skips_none(visit):
    with serving(filled(40, "unsure")) as url:
        page = visit(f"{url}/crisis?desk=shared&review=unsure")
        for n in range(10):
            press(case(page, f"{n:02}"), "Confirm")
            expect(case(page, f"{n:02}")).to_contain_text("Reviewed")
        expect(page.locator("#queue .text")).to_have_text([f"Post {n:02}" for n in range(25)])
        press(page, "Next")
        expect(page.locator("#queue .text")).to_have_text([f"Post {n}" for n in range(25, 40)])


def test_an_arrow_key_saves_nothing_and_an_outage_leaves_nothing_wrong_on_screen(visit):
    parts = filled(1)
    with serving(parts) as url:
        page = visit(f"{url}/crisis?desk=shared")
        label = page.get_by_label("Label")
        label.press("ArrowDown")
        expect(label).to_have_value(DONATION)
        page.context.set_offline(True)
        press(page, "Save")
        expect(page.locator("#desk-problem")).to_contain_text("cannot be reached")
        expect(label).to_have_value(DAMAGE)
        expect(page.locator("#offline")).to_be_visible()
        parts.crisis.store.add([Post(id="new", text="Meanwhile")])
        page.context.set_offline(False)
        expect(case(page, "new")).to_be_visible()
        expect(page.locator("#offline")).to_be_hidden()
        assert parts.crisis.store.corrections() == []


def test_a_corrected_place_moves_its_marker_and_the_map_asks_no_other_host(pair):
    ana, _ = pair
    press(ana, "Map")
    expect(ana.locator(".marker")).to_have_count(2)
    press(case(ana, 1), "Edit")
    ana.get_by_label("Place: names").fill("Les Cayes")
    ana.get_by_label("Shelter").check()
    press(ana.get_by_role("dialog"), "Save")
    press(ana, "Zoom out")
    press(ana, "Zoom out")
    press(ana, "Les Cayes: 1 case")
    expect(ana.locator("#queue .case")).to_contain_text([re.compile("Water.*Shelter.*Les Cayes")])
    press(ana, "Export")
    with ana.expect_download() as download:
        ana.get_by_role("link", name="GeoJSON").click()
    [feature] = json.loads(download.value.path().read_bytes())["features"]
    assert feature["geometry"]["coordinates"] == pytest.approx([-73.75, 18.2], abs=0.1)


def test_configured_tiles_are_shown(visit):
    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(mugs("red"))

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as tiles:
        Thread(target=tiles.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{tiles.server_port}/{{z}}/{{x}}/{{y}}.png"
        with serving(light_parts(crisis={"tiles": address})) as url:
            page = visit(f"{url}/crisis?map=1")
            choose(page, "Add posts", file("calls.csv", CALLS))
            expect(page.locator(".tiles img").first).to_have_js_property("naturalWidth", 400)
        tiles.shutdown()


def test_on_a_phone_the_first_post_is_near_the_top_and_its_label_is_whole(visit):
    with serving(filled(3)) as url:
        page = visit(f"{url}/crisis?desk=shared", **PHONE)
        assert case(page, "00").bounding_box()["y"] < PHONE["viewport"]["height"] / 3
        label = case(page, "00").get_by_label("Label")
        label.select_option(DONATION)
        assert label.evaluate("label => label.scrollWidth <= label.clientWidth")
        press(page, "Filters")
        expect(page.get_by_label("State")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
