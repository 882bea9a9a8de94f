"""What the server does for each page, without a browser."""

import io
import mimetypes
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.datastructures import UploadFile

from deixis.configs.config import Config
from deixis.web.app import Parts
from deixis.web.uploads import Upload
from tests.web.harness import (
    Visitor,
    light_parts,
    mugs,
    serving,
)


def test_a_configs_agent_and_graph_go_to_their_own_pages():
    with Config(overrides={"agent": {"use": "crisis", "patience": 3}, "graph.rounds": 2}) as config:
        parts = Parts.of(config)
    assert (parts.crisis.patience, parts.choose.rounds) == (3, 2)
    assert parts.shopping.name == "shopping"


def test_a_click_under_an_old_question_buys_nothing(visitor):
    old = visitor.act("shopping/messages", message="Add the jacket")["question"]
    visitor.act("shopping/messages", message="Add the dress")
    assert "no longer open" in visitor.error("shopping/messages", message="1", question=old)
    assert visitor.view("shopping")["shop"]["cart"]["lines"] == []


def test_ones_own_shop_starts_without_the_demos_cart(visitor):
    assert (
        visitor.act("shopping/messages", message="Add the hat")["shop"]["cart"]["total"] == "$24.00"
    )
    state = visitor.act("shopping/sources", {"image": ("mugs.png", mugs("red"))})
    assert (state["shop"]["cart"]["lines"], state["turns"]) == ([], [])


def test_a_bad_upload_is_named_and_loses_nothing(visitor, home):
    visitor.act("shopping/messages", message="Add the hat")
    for field, name, content, expected in (
        ("image", "my notes.png", b"text", "my notes.png is not a picture"),
        ("catalogue", "my items.csv", b"sku,cost\n1,2\n", "my items.csv: no name column"),
        ("catalogue", "items.xls", b"", "items.xls: save it as .xlsx or CSV"),
        ("catalogue", "mugs.png", mugs(), "There is no table in that"),
    ):
        assert visitor.error("shopping/sources", {field: (name, content)}).startswith(expected)
    assert visitor.view("shopping")["shop"]["cart"]["total"] == "$24.00"
    assert not list(home.glob("uploads/*/*"))


def test_a_catalogues_pictures_stay_until_the_visitor_starts_again(visitor, home):
    table = ("catalogue", ("items.csv", "name;price;image\nMug;4,50 €;mug.png\n"))
    visitor.act("shopping/sources", [table, ("catalogue", ("Mug.PNG", mugs("red")))])
    state = visitor.act("shopping/messages", message="Does the mug have a handle?")
    assert state["turns"][-1]["reply"].startswith("Looking at")
    visitor.act("shopping", method="DELETE")
    assert visitor.view("shopping")["shop"]["demo"]
    assert not list(home.glob("uploads/*"))


def test_a_photo_dropped_with_its_catalogue_is_opened_too(visitor):
    table = "name,price,box,image\nMug,4,20 50 100 150,mug.png\nJug,5,,jug.png\n"
    files = {"items.csv": table, "shelf.png": mugs("red"), "mug.png": mugs("blue")}
    state = visitor.act("shopping/sources", [("catalogue", each) for each in files.items()])
    assert state["picture"]["size"] == [400, 200]
    assert state["shop"]["report"]["sections"]["Missing pictures"] == ["jug.png"]


def test_a_shops_own_catalogue_has_no_report_and_cannot_be_replaced(tmp_path):
    (path := tmp_path / "own.csv").write_text("name,price,status\nMug,4,active\nJug,5,draft\n")
    parts = light_parts()
    own = replace(parts, shopping=parts.shopping.replaced(catalogue=path))
    with serving(own) as url, closing(Visitor(url)) as visitor:
        assert "Jug" not in str(
            [visitor.view("shopping"), visitor.get("/v1/conversations/shopping/products").json()]
        )
        assert visitor.act("shopping/cart", id="1")["shop"]["cart"]["total"] == "4.00"
        assert "its own" in visitor.error("shopping/sources", {"catalogue": ("a.csv", "name\nHat")})


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        ("a.jpg", "drop/a.jpg"),
        ("may/b.jpg", "drop/may/b.jpg"),
        ("C:\\Users\\ana\\JUNE\\B.JPG", "drop/june/b.jpg"),
        ("july/b.jpg", None),
        ("b.jpg", None),
        ("anywhere/loose.jpg", "loose.jpg"),
        ("https://pictures.example/loose.jpg", None),
    ],
)
def test_a_cell_finds_its_own_picture_or_none(tmp_path, cell, found):
    names = ["drop/posts.csv", "drop/a.jpg", "drop/may/b.jpg", "drop/june/b.jpg", "loose.jpg"]
    upload = Upload.of([UploadFile(io.BytesIO(n.encode()), filename=n) for n in names], tmp_path)
    path = upload.locate(cell)
    assert (path and path.read_text()) == found


@given(st.lists(st.text("./\\a\0:~", min_size=1), max_size=4), st.text("./\\a\0:~"))
def test_no_name_leads_out_of_an_uploads_folder(tmp_path, names, cell):
    files = [UploadFile(io.BytesIO(), filename=name) for name in ["posts.csv", *names]]
    upload = Upload.of(files, tmp_path)
    for path in filter(None, map(upload.locate, [cell, *names])):
        assert path.parent == upload.folder
    upload.discard()
    assert not list(tmp_path.iterdir())


def test_scripts_have_their_type_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with serving() as url, closing(Visitor(url)) as visitor:
        assert visitor.get("/static/shop.js").headers["content-type"].startswith("text/javascript")
