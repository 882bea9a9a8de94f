"""Saying how a product's variants differ in price and stock."""

from collections.abc import Callable
from datetime import datetime
from itertools import combinations

from deixis.agents.shopping import money
from deixis.agents.shopping.cart import label
from deixis.agents.shopping.catalogue.cells import IN_STOCK, ON_ORDER
from deixis.agents.shopping.catalogue.products import Picks, Product, Variant, options_of
from deixis.language.english import listed

MAX_NAMED = 24


def prices(product: Product, picks: Picks, now: datetime) -> str:
    """ "By size: S and M $79.99; L $84.99." Nothing, if they all cost the same."""

    def price(variant: Variant) -> str:
        amount, currency = variant.price_at(now), product.attributes.get("currency", "")
        return "no price" if amount is None else money.shown(amount, currency)

    return _by_option(product.fitting(picks), price)


def stocks(product: Product, picks: Picks) -> str:
    """ "By size: S (3 left); M (sold out)."""

    def stock(variant: Variant) -> str:
        states = {IN_STOCK: "in stock", ON_ORDER: "on backorder", None: "not given"}
        count = f"{variant.stock} left{' in all' * variant.shares_stock}"
        said = count if isinstance(variant.stock, int) else states.get(variant.stock, variant.stock)
        return f"({'sold out' if variant.sold_out else said})"

    variants = product.fitting(picks)
    counts = {each.stock for each in variants if not each.shares_stock}
    if variants[1:] and len(counts) == 1 and isinstance(count := counts.pop(), int) and count:
        return f"That is {count} of each."
    return _by_option(variants, stock)


def _by_option(variants: list[Variant], say: Callable[[Variant], str]) -> str:
    """By the fewest options that settle what is said."""
    if len({*map(say, variants)}) < 2:
        return ""
    names = [name for name, values in options_of(variants).items() if values[1:]]
    for some in (each for size in range(len(names)) for each in combinations(names, size + 1)):
        said: dict[str, set[str]] = {}
        for each in variants:
            values = {name: "/".join(each.options.get(name, ())) for name in some}
            said.setdefault(label(values) if some[1:] else values[some[0]], set()).add(say(each))
        if not any(len(each) > 1 for each in said.values()):
            groups: dict[str, list[str]] = {}
            for value, (text,) in [*said.items()][:MAX_NAMED]:
                groups.setdefault(text, []).append(value)
            joined = " and ".join if some[1:] else listed
            parts = [f"{joined(values)} {text}" for text, values in groups.items()]
            more = [f"and {len(said) - MAX_NAMED} more"] * (len(said) > MAX_NAMED)
            return f"By {listed(some)}: {'; '.join([*parts, *more])}."
    return ""
