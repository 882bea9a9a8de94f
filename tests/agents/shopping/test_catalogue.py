"""A plain table."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis import UserError
from deixis.agents.shopping.catalogue.cells import plain_text, sizes_in, stock_in
from deixis.agents.shopping.catalogue.reading import read_catalogue
from deixis.agents.shopping.money import amount_in


@pytest.fixture
def read(written):
    def read_(text, name="items.csv", **options):
        products = read_catalogue(written(text, name), **options).products
        return [each.shown(datetime.now(UTC)) for each in products]

    return read_


def test_csv_and_json_give_the_same_product(written):
    table = (
        "Spring range\n\nSKU;Title;Color;Price (EUR);Available sizes;Avg. rating;Box\n"
        "a1;Trail jacket;Gray;1.299,50;S, M;4,5;10 20 110 220\n"
    )
    [one] = read_catalogue(written(table)).products
    row = {"id": "a1", "name": "Trail jacket", "box": [10, 20, 110, 220], "sizes": ["S", "M"]}
    row |= {"price": {"amount": 1299.5, "currency": "EUR"}}
    row |= {"attributes": {"colour": "Gray", "rating": 4.5}}
    assert read_catalogue(written(json.dumps({"items": [row]}), "items.json")).products == [one]
    assert (one.kind, one.colours, one.box) == ("jacket", ["grey"], (10, 20, 110, 220))
    assert (one.variants[0].price, one.attributes["currency"]) == (1299.5, "€")


@given(
    st.integers(0, 10**9),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "CHF {}"]),
)
def test_a_price_reads_the_same_in_any_style(cents, marks, form):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert amount_in(form.format(text)) == cents / 100


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("1,hat,1.299,,", '"1.299" could be whole or decimal'),
        ("1,hat,-5,,", "of zero or more"),
        ("9,cap,6,,", 'the id "9" is that of line 2 too'),
        ("1,,5,,", "no name"),
        (",hat,5,,", "no id"),
        (",Hats,,,", "as a heading does"),
        ("1,hat,5,1 2 3,", "not four numbers"),
        ("1,hat,5,50 50 20 20,", "no area"),
        ("1,hat,5,,03/04/2031", "could be 4 March 2031 or 3 April 2031"),
        ("1,hat,5,,,,extra", "7 cells"),
    ],
)
def test_a_doubtful_row_is_named_and_costs_only_itself(written, row, complaint):
    header = "id,name,price,box,sale ends\n"
    products, report, _ = read_catalogue(written(f"{header}9,bag,7,,\n{row}\n"))
    assert [each.id for each in products] == ["9"]
    [why] = report.skipped
    assert why.startswith("Line 3") and complaint in why and report.warnings


def test_a_file_with_nothing_to_sell_says_why(written):
    with pytest.raises(UserError, match='Line 2: "hat" is not published'):
        read_catalogue(written("name,status\nhat,Draft\n"))


def test_an_empty_cell_is_no_attribute_and_a_price_in_words_is_kept(read):
    (item,) = read("id,name,price,brand,rating,sizes,stock\n1,hat,on request,,n/a,[],3.0\n")
    assert item.attributes == {"name": "hat", "price": "on request", "stock": "3"}


def test_locate_wholly_decides_which_pictures_are_opened(read, written):
    text, file = (
        "id,name,image\n1,hat,hat.png\n2,cap,https://example.com/cap.png\n",
        written("", "hat.png"),
    )
    assert [each.attributes.get("image") for each in read(text)] == [str(file), None]
    assert not any("image" in each.attributes for each in read(text, locate=lambda name: None))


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
    table = "name,price,Cost per item,supplierName,Trade price,Vendor,Notes,Published\n"
    table += "Hat,$8,3,Acme,5,Acme,Runs small,true\nBoots,$9,4,Acme,6,Acme,,FALSE"
    [hat] = read(table)
    assert hat.attributes.keys() == {"name", "price", "currency"}
    assert read(table, shows=["notes"])[0].attributes["notes"] == "Runs small"
    assert read("name,cost\nHat,8")[0].attributes["price"] == 8
    rows = [{"name": "Hat", "cost": 3, "supplier": {"town": "Leeds"}}, {"name": "Cap", "price": 9}]
    assert read(json.dumps(rows), "items.json")[0].attributes == {"name": "Hat"}


@pytest.mark.parametrize(
    ("cell", "sizes"),
    [
        ("S, M, L", "S|M|L"),
        ("S/M/L", "S|M|L"),
        ("S M XL", "S|M|XL"),
        ("S/M, L/XL", "S/M|L/XL"),
        ("32/34", "32/34"),
        ("9 1/2", "9 1/2"),
        ("38,5; 39; 40,5", "38,5|39|40,5"),
        ("38, 38,5, 39", "38|38,5|39"),
        ("3,4,5,6", "3|4|5|6"),
        ("one size", "one size"),
    ],
)
def test_a_size_is_never_split(cell, sizes):
    assert sizes_in(cell) == sizes.split("|")


@pytest.mark.parametrize(
    ("cell", "stock"),
    [
        *[("1", 1), ("1,500", 1500), ("1.500", 1500), ("100.0000", 100), ("12 pcs", 12)],
        *[
            ("0,0", 0),
            ("-2", 0),
            ("Sold out", "no"),
            ("in_stock", "yes"),
            ("Pre-order", "backorder"),
        ],
        *[("ask us", "ask us"), ("", None)],
    ],
)
def test_stock_is_a_count_or_a_state(cell, stock):
    assert stock_in(cell) == stock


def test_a_one_is_a_count_unless_its_column_is_of_yes_and_no(read):
    def stocks(column, *cells):
        rows = "".join(f"hat {at},{cell}\n" for at, cell in enumerate(cells))
        return [each.attributes["stock"] for each in read(f"name,{column}\n{rows}")]

    assert stocks("stock", 1, 0) == stocks("in stock", 1, 0, 5)[:2] == ["1", "0"]
    assert stocks("In stock?", 1, 0) == ["yes", "0"]


def test_rows_are_one_product_only_where_they_are_its_sizes(read):
    def options(rows):
        items = read("sku,name,colour,size,price\n" + rows)
        return [(e.id, e.attributes["colour"], e.attributes["sizes"]) for e in items]

    both = "a,Tee,red,S,5\nb,Tee,red,M,6\nc,Tee,blue,S,5\n"
    assert options(both) == [("a", ["red", "blue"], ["S", "M"])]
    apart = "a,Tee,red,S|M,5\nb,Tee,blue,S,6\n"
    assert options(apart) == [("a", "red", ["S", "M"]), ("b", "blue", ["S"])]
    variants = [{"sku": "a", "size": "S", "price": 5}, {"sku": "b", "size": "M", "price": 6}]
    [tee] = read(json.dumps([{"id": 7, "name": "Tee", "variants": variants}]), "items.json")
    assert (tee.id, tee.attributes["sku"], tee.attributes["highest price"]) == (7, ["a", "b"], 6)


def test_a_description_becomes_plain_sentences():
    html = (
        "<style>p {}</style><p>Warm &amp; dry</p><ul><li>Zip.</li><li>&bull; Under 1&nbsp;kg</li>"
    )
    assert plain_text(html) == "Warm & dry. Zip. Under 1 kg."
    assert plain_text("Fits waists < 80 cm,\nor > 60") == "Fits waists < 80 cm, or > 60"


def test_check_says_what_is_shown_and_skipped(cli, written):
    path = written("sku,name,amount,margin,status\na,Hat,5,2,\nb,Cap,6,2,draft\nc,,7,2,\n")
    report = cli("catalogue", "check", path, "--json").lines[0]
    assert (report["hidden"], report["used"]) == (["margin"], ["status"])
    assert (report["skipped"], len(report["left_out"])) == (["Line 4: it has no name."], 1)
    assert "No product has a price" in cli("catalogue", "check", path).output


def test_a_catalogue_with_no_prices_does_not_load_in_silence(shop, written, caplog):
    shop(catalogue=written("name,amount\nHat,5\n"))
    assert "No product has a price" in caplog.text


@pytest.mark.parametrize("oversold", ["-2", "\u22122", "(2)", "2-"])
def test_rows_as_a_spreadsheet_saves_them_are_one_product(written, oversold):
    table = (
        f"name,colour,size,price,stock,published\nCap,Red,S,5,3,1.0\nCap,RED,M,5,{oversold},1.0\n"
    )
    table += "Cap,red,L,#DIV/0!,1,1.0\nBelt,,,9,1,0.0\n"
    [cap] = read_catalogue(written(table)).products
    assert cap.options == {"size": ["S", "M", "L"]}
    assert [(each.price, each.stock) for each in cap.variants] == [(5, 3), (5, 0), (None, 1)]
