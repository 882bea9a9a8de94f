import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from deixis import Picture, UserError
from deixis.agents.shopping.catalogue import read_catalogue
from deixis.agents.shopping.catalogue_matching import place
from deixis.agents.shopping.money import amount_in
from deixis.core.scene import SceneObject


@pytest.fixture
def read(tmp_path):
    def read_(text, name="items.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_catalogue(tmp_path / name, **options)

    return read_


def test_csv_and_json_give_the_same_item(read):
    (from_csv,) = read(
        "Spring range\n\nSKU;Title;Color;Price (EUR);Available sizes;Avg. rating;Box\n"
        "a1;Trail jacket;Gray;1.299,50;S, M;4,5;10 20 110 220\n"
    )
    row = {"id": "a1", "name": "Trail jacket", "box": [10, 20, 110, 220], "sizes": ["S", "M"]}
    row |= {"price": {"amount": 1299.5, "currency": "EUR"}}
    row |= {"attributes": {"colour": "Gray", "rating": 4.5}}
    assert read(json.dumps({"items": [row]}), "items.json") == [from_csv]
    assert (from_csv.kind, from_csv.colours, from_csv.box) == (
        "jacket",
        ["grey"],
        (10, 20, 110, 220),
    )
    assert from_csv.attributes["price"] == 1299.5 and from_csv.attributes["currency"] == "€"


@given(
    st.integers(0, 10**9),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["${}", "{} €", "CHF {}"]),
)
def test_a_price_reads_the_same_in_any_style(cents, marks, form):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert amount_in(form.format(text)) == cents / 100


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("1,hat,1.299,", 'line 2: "1.299" could be whole or decimal'),
        ("1,hat,-5,", "not zero or more"),
        ("1,hat,5,\n1,cap,6,", 'line 3: the id "1" is on line 2 too'),
        ("1,,5,", "no name"),
        ("1,hat,5,1 2 3", "not four numbers"),
        ("1,hat,5,50 50 20 20", "no area"),
        ("", "lists no items"),
    ],
)
def test_a_doubtful_row_is_named(read, rows, complaint):
    with pytest.raises(UserError, match=complaint):
        read(f"id,name,price,box\n{rows}\n")


def test_an_empty_cell_is_no_attribute_and_a_price_in_words_is_kept(read):
    (item,) = read("id,name,price,brand,rating,sizes,stock\n1,hat,on request,,n/a,[],3.0\n")
    assert item.attributes == {"name": "hat", "price": "on request", "stock": "3"}


def test_locate_wholly_decides_which_pictures_are_opened(read, tmp_path):
    text = "id,name,image\n1,hat,hat.png\n2,cap,https://example.com/cap.png\n"
    assert [each.attributes.get("image") for each in read(text)] == [
        str(tmp_path / "hat.png"),
        None,
    ]
    assert not any("image" in each.attributes for each in read(text, locate=lambda name: None))


def seen(id_, colour, kind):
    box = (100 * id_, 0, 100 * id_ + 80, 90)
    return SceneObject(id=id_, description=f"{colour} {kind}", kind=kind, colours=[colour], box=box)


def test_rows_are_matched_to_objects_only_where_that_is_clear(read):
    items = read("id,name\na,Grey sofa\nb,Red jacket\nc,Blue jacket\nd,Red cap\ne,Red beanie\n")
    found = [seen(0, "red", "jacket"), seen(1, "grey", "couch"), seen(2, "red", "hat")]
    lefts = {each.id: each.box and each.box[0] for each in place(items, found, None, None)}
    assert lefts == {"a": 100, "b": 0, "c": None, "d": None, "e": None, "object-2": 200}


def test_a_given_box_replaces_what_was_found_there_and_must_be_in_the_picture(read):
    picture, found = Picture.open(Image.new("RGB", (300, 100))), [seen(0, "red", "coat")]
    (item,) = place(read("id,name,box\na,Parka,2 2 80 88\n"), found, picture, None)
    assert (item.id, item.colours, item.box) == ("a", ["red"], (2, 2, 80, 88))
    with pytest.raises(UserError, match="outside the picture"):
        place(read("id,name,box\na,Parka,400 2 480 88\n"), found, picture, None)


@pytest.mark.parametrize(
    ("cell", "price", "currency"),
    [
        ("Rs. 499", 499, "Rs"),
        ("AED 45", 45, "AED"),
        ("45 Kč", 45, "Kč"),
        ("5 eur", 5, "€"),
        ("0,500 KWD", 0.5, "KWD"),
        ("CHF 19.-", 19, "CHF"),
        ("2 for 10", "2 for 10", None),
        ("call 555", "call 555", None),
        ("all sold", "all sold", None),
    ],
)
def test_a_price_keeps_its_currency_and_an_offer_stays_words(read, cell, price, currency):
    (item,) = read(f"name;price\nhat;{cell}\n")
    assert (item.attributes["price"], item.attributes.get("currency")) == (price, currency)


def test_costs_suppliers_and_drafts_stay_private_unless_a_column_is_shown(read):
    table = "name,price,Cost per item,supplierName,Notes,Published\nHat,$8,3,Acme,Runs small,true"
    table += "\nBoots,$9,4,Acme,,FALSE"
    [hat] = read(table)
    assert hat.attributes.keys() == {"name", "price", "currency", "published"}
    assert read(table, shows=["notes"])[0].attributes["notes"] == "Runs small"
    assert read("name,cost\nHat,8")[0].attributes["price"] == 8
