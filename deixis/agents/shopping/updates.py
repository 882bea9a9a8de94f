"""Bringing a cart into line with a catalogue that has changed."""

from typing import Any

import numpy as np

from deixis.agents.shopping import money
from deixis.agents.shopping.cart import Cart, Line, line_of
from deixis.agents.shopping.catalogue.index import Catalogue
from deixis.agents.shopping.catalogue.products import Product
from deixis.agents.shopping.replies import sentence
from deixis.agents.shopping.shop import Shop
from deixis.language.english import with_the
from deixis.language.object_words import as_name, terms


def bring_up_to_date(memory: dict[str, Any], shop: Shop, same_file: bool = True) -> None:
    """What changes for the shopper is left in `memory["news"]`, until they have been told."""
    catalogue = shop.catalogue
    if not catalogue or memory.get("edition") == catalogue.edition:
        return
    memory["edition"] = catalogue.edition

    def updated(saved: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[str]]:
        cart, news = Cart(fresh := dict[str, Any](cart=[])), []
        for line in Cart({"cart": saved}).lines:
            product = _product_of(line, catalogue, same_file)
            seen = shop.view.objects.get(line.id)
            if not product and seen and seen.attributes:  # A scene file sells it.
                cart.add(line)
            else:
                news += _add_anew(line, product, cart, catalogue)
        return fresh["cart"], news

    memory["cart"], news = updated(memory.get("cart", []))
    memory["news"] = [*memory.get("news", []), *map(sentence, news)]
    last = memory.get("last_change", {})
    for key in last.keys() & {"before", "before_batch"}:  # Or "undo" would bring old prices back.
        last[key] = updated(last[key])[0]


def _product_of(line: Line, catalogue: Catalogue, same_file: bool) -> Product | None:
    """A product may have another id now, and in another file its id may be another product's."""
    index = catalogue.index
    own = [index.places[line.id]] if line.id in index.places else []
    named = np.all([index.having("label", word) for word in terms(line.description)], axis=0)
    rows = [*own, *np.flatnonzero(index.having("name", as_name(line.sku)) | named).tolist()]
    products = [*map(catalogue.product, rows[:100])]
    by_sku = [e for e in products if line.sku and any(v.sku == line.sku for v in e.variants)]
    by_name = [each for each in products if each.description == line.description]
    # Two products may have one name, so that alone serves only for a line with no SKU.
    alike = [each for each in by_sku if same_file or each in by_name]
    alike += [each for each in by_name if not line.sku or each.id == line.id]
    return next(iter([*alike, *products[: len(own) * same_file]]), None)


def _add_anew(old: Line, product: Product | None, cart: Cart, catalogue: Catalogue) -> list[str]:
    name = with_the(old.name)
    variants = [each for each in product.variants if old.is_of(each)] if product else []
    if not (product and variants):
        return [f"I took {name} out of your cart, as the shop no longer sells that"]
    variant = next((each for each in variants if each.sku == old.sku), variants[0])
    room = cart.room_for(product, variant)
    if room == 0:
        return [f"I took {name} out of your cart, as that has sold out"]
    quantity = min(old.quantity, room or old.quantity)
    cart.add(line := line_of(product, variant, old.picks, quantity, catalogue.now))
    news = [f"your cart now has {quantity} of {name}, as that is all that is left"]
    news *= quantity < old.quantity
    if (line.price, line.currency) != (old.price, old.currency):
        now, was = (
            "not given" if each.price is None else money.shown(each.price, each.currency)
            for each in (line, old)
        )
        news.append(f"the price of {name} in your cart is now {now}, and was {was}")
    return news
