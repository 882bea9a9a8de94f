"""Finding products by meaning and by a photo, and answers in the shop's terms."""

import shutil

import pytest
from PIL import Image

from deixis import Picture, UserError
from deixis.agents.shopping.catalogue.index import Catalogue
from deixis.agents.shopping.catalogue.reading import read_catalogue
from deixis.agents.shopping.catalogue_matching import place
from deixis.agents.shopping.tools.policy import passages
from deixis.core.scene import Scene, SceneObject
from deixis.models.embedders import SiglipEmbedder

DESCRIBED = """name,price,description
Corrie,80,"<p>A down-filled parka for snow and sub-zero days.</p>"
Breeze,20,A light linen shirt for the beach.
Tarn,35,A steel flask that keeps tea hot.
"""
TERMS = """# Terms

## Delivery
Parcels arrive in two to four working days.

| Zone | Price |
|---|---|
| Europe | €9 |

## Returns
You may send anything back within 30 days, unworn.
"""


def ids(reply):
    return [each.id for each in reply.referents]


def seen(id_, colour, kind):
    box = (100 * id_, 0, 100 * id_ + 80, 90)
    return SceneObject(id=id_, description=f"{colour} {kind}", kind=kind, colours=[colour], box=box)


@pytest.fixture
def pinned(written):
    def pin(table, found, picture=None):
        catalogue = Catalogue.of(read_catalogue(written(table)).products)
        return {each.id: each.box[0] for each in place(catalogue, found, picture, None)}

    return pin


def test_rows_are_matched_to_a_displays_objects_only_where_that_is_clear(pinned):
    table = "id,name\na,Grey sofa\nb,Red jacket\nc,Blue jacket\nd,Red cap\ne,Red beanie\n"
    found = [seen(0, "red", "jacket"), seen(1, "grey", "couch"), seen(2, "red", "hat")]
    assert pinned(table, found) == {"a": 100, "b": 0, "object-2": 200}
    assert pinned(table, found[1:2]) == {"object-1": 100}


def test_a_given_box_replaces_what_was_found_there_and_must_be_in_the_picture(pinned):
    picture, found = Picture.open(Image.new("RGB", (300, 100))), [seen(0, "red", "coat")]
    assert pinned("id,name,box\na,Parka,2 2 80 88\n", found, picture) == {"a": 2}
    with pytest.raises(UserError, match="outside the picture"):
        pinned("id,name,box\na,Parka,400 2 480 88\n", found, picture)


def test_a_need_is_met_by_a_description(shop, written):
    chat = shop(catalogue=written(DESCRIBED))
    assert ids(chat.send("Something warm for skiing")) == [1]
    assert ids(chat.send("busco algo para la playa")) == [2]
    assert ids(chat.send("something to charge my phone")) == []


def test_a_photo_finds_what_is_like_it_and_is_a_product_only_if_it_is_its_own(
    shop, written, data, tmp_path, monkeypatch
):
    photos = data / "catalogues/myntra/images"
    names = {47957: "Blue handbag", 30805: "Green shirt", 9036: "Black shoes"}
    for id_ in names:
        shutil.copy(photos / f"{id_}.jpg", tmp_path)
    rows = "".join(f"{id_},{name},9,{id_}.jpg\n" for id_, name in names.items())
    chat = shop(catalogue=written(f"id,name,price,image\n{rows}"))

    def shown(id_, message, *objects):
        return chat.send(message, image=photos / f"{id_}.jpg", scene=Scene(objects=objects))

    like = shown(
        47359,
        "do you have something like this?",
        seen(0, "blue", "handbag"),
        seen(1, "red", "vase"),
    )
    assert (
        ids(like) == ["47957"]
        and like.reply.startswith("The closest")
        and not like.referents[0].box
    )
    here = chat.send("what can I buy here?")
    assert ids(here) == ["47957"] and "vase" not in here.reply
    assert ids(shown(26960, "like the one she is wearing")) == ["30805"]
    assert shown(9036, "how much is this?").reply.startswith("That is the Black shoes (9.00)")
    # A copy of the catalogue, in another folder, has no picture embedded again.
    copy = shutil.copytree(tmp_path, tmp_path / "copy")
    monkeypatch.delattr(SiglipEmbedder, "embed_pictures")
    assert (
        chat.agent.catalogues.indexed(copy / "items.csv")
        .picture_vectors(chat.agent.embedder)
        .any(1)
        .all()
    )


def test_the_terms_are_quoted_and_otherwise_the_contact_is_given(shop, written):
    contact = "Write to help@shop.example."
    chat = shop(shopping={"policy": written(TERMS, "terms.md"), "contact": contact})
    assert chat.send("how long does shipping take?").reply.endswith(
        "days.\nZone | Price\nEurope | €9"
    )
    assert (
        chat.send("can I return it if it doesn't fit?")
        .reply.splitlines()[2]
        .endswith("30 days, unworn.")
    )
    assert chat.send("do you have a student discount?").reply.endswith(contact)


def test_terms_in_html_have_the_same_passages(written):
    html = "<head><title>x</title></head><h2>Returns</h2><p>Within <b>30</b> days.</p>"
    html += "<h2>Tax</h2><p>None.</p>"
    markdown = "## Returns\nWithin **30** days.\n## Tax\n\nNone.\n"
    assert passages(written(html, "a.html")) == passages(written(markdown, "a.md"))
    assert passages(written(markdown, "a.md")) == ["Returns\nWithin 30 days.", "Tax\nNone."]
