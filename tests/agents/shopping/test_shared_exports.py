"""What the assistant says and sells of each shared export is what the file says, read plainly."""

import csv
from collections import defaultdict
from typing import NamedTuple

import pytest

from deixis.agents.shopping import selection
from deixis.agents.shopping import shop as shop_module
from deixis.graphs.turn import Request


class Offer(NamedTuple):
    sku: str
    options: dict
    price: float
    stock: int | None


def named(options):
    return {{"color": "colour"}.get(k.lower(), k.lower()): v for k, v in options if v}


def shopify(rows):
    firsts = {}
    for row in rows:
        first = firsts.setdefault(row["Handle"], row)
        if row["Variant Price"]:
            own = [(first[f"Option{n} Name"], row[f"Option{n} Value"]) for n in (1, 2, 3)]
            stock = int(row["Variant Inventory Qty"]) if row["Variant Inventory Tracker"] else None
            options = named(each for each in own if each[0] != "Title")
            sku = row["Variant SKU"].lstrip("'")
            yield first["Title"], Offer(sku, options, float(row["Variant Price"]), stock)


def woocommerce(rows):
    by_sku = {row["SKU"]: row for row in rows}
    for row in rows:
        if row["Regular price"] and row["Visibility in catalog"] != "hidden":
            parent, price = (
                by_sku.get(row["Parent"]),
                float(row["Sale price"] or row["Regular price"]),
            )
            own = [
                (row[f"Attribute {n} name"], row[key] or parent[key].split(", ")[-1])
                for n, key in ((n, f"Attribute {n} value(s)") for n in (1, 2) if parent)
            ]
            yield (parent or row)["Name"], Offer(row["SKU"], named(own), price, None)


def magento(rows):
    by_sku = {row["sku"]: row for row in rows}
    for row in rows:
        for variation in filter(None, row["configurable_variations"].split("|")):
            own = dict(each.split("=") for each in variation.split(","))
            child = by_sku[own.pop("sku")]
            offer = Offer(
                child["sku"], named(own.items()), float(child["price"]), int(child["qty"])
            )
            yield row["name"].replace("&trade;", "™").replace("&reg;", "®"), offer


def bags(rows):
    for row in rows:
        price = float(row["special_price"] or row["price"])
        yield row["name"], Offer(row["sku"], {}, price, int(row["qty"]))


@pytest.mark.parametrize(
    ("file", "plainly"),
    [
        *[(f"shopify-{name}.csv", shopify) for name in ("apparel", "home", "outdoor")],
        ("woocommerce.csv", woocommerce),
        ("magento/products.csv", magento),
        ("magento/bags.csv", bags),
    ],
)
def test_every_products_price_options_and_stock_are_the_files(shop, data, file, plainly):
    path, products = data / "catalogues" / file, defaultdict(list)
    with path.open(encoding="utf-8-sig") as text:
        for name, offer in plainly([*csv.DictReader(text)]):
            products[" ".join(name.split())].append(offer)
    chat = shop(catalogue=path)
    assert {each.attributes["name"] for each in chat.context.items()} == {*products}
    turn = chat._turn()
    for name, offers in products.items():
        asked = {"attributes": ["price", "sizes", "colour", "stock"]}
        reply = chat.carry_out(Request(tool="look_up", phrases=[f"the {name}"], arguments=asked))
        [item] = reply.referents
        assert item.attributes["name"] == name
        for offer in offers:
            assert all(
                each in reply.reply for each in (f"{offer.price:.2f}", *offer.options.values())
            )

            def bought(quantity, offer=offer, item=item):
                turn.memory["cart"] = []
                options = [f"{key}: {value}" for key, value in offer.options.items()]
                asked = {"options": options, "quantity": quantity}
                chat.agent.carry_out(
                    Request(tool="add_to_cart", referents=[item.id], arguments=asked), turn
                )
                return [(e["sku"], e["price"], e["quantity"]) for e in turn.memory["cart"]]

            most = 999 if offer.stock is None else offer.stock
            sold = most and "sold at" not in item.attributes
            assert bought(most or 1) == [(offer.sku, offer.price, most)] * bool(sold)
            assert not bought(most + 1)


@pytest.mark.parametrize(
    "script",
    [
        "show me red hoodies in XL | add the first one | anything cheaper? | what goes with it?",
        "how many tees do you have? | the cheapest women's jacket | how much is the Hero Hoodie?",
        "what's under $40 that isn't blue? | recommend some shorts | the most expensive item?",
    ],
)
def test_a_shortlist_gives_the_replies_that_the_whole_catalogue_does(
    shop, data, monkeypatch, script
):
    def replies():
        chat = shop(catalogue=data / "catalogues/magento/products.csv")
        return [chat.send(each).reply for each in script.split(" | ")]

    whole = replies()
    for module in (shop_module, selection):
        monkeypatch.setattr(module, "SHORTLIST", 12)
    assert replies() == whole
