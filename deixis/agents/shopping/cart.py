"""A shopper's cart, kept in the conversation's memory."""

from collections import defaultdict
from datetime import datetime
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from deixis.agents.shopping import money
from deixis.agents.shopping.catalogue.products import COLOUR, SIZE, Picks, Product, Variant
from deixis.core.reference import Id
from deixis.language.closed_forms import size_among
from deixis.language.english import listed


def label(picks: Picks) -> str:
    """Some options' values as a reply gives them: "Navy, logo: Yes, size M"."""
    others = [v if k == COLOUR else f"{k}: {v}" for k, v in picks.items() if k != SIZE]
    return ", ".join([*others, *([f"size {picks[SIZE]}"] if picks.get(SIZE) else [])])


class Line(BaseModel):
    id: Id
    """The product's."""
    description: str
    quantity: int
    size: str = ""
    options: dict[str, str] = {}
    """The other options that were chosen, such as `colour`."""
    sku: str = ""
    variant_id: str = ""
    price: float | None = None
    """Of one."""
    currency: str = ""

    @property
    def picks(self) -> dict[str, str]:
        return self.options | ({SIZE: self.size} if self.size else {})

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.description, label(self.picks)]))

    @property
    def choice(self) -> str:
        """What tells it from its product's other lines."""
        return label(self.picks) if self.options else self.size

    def is_of(self, variant: Variant) -> bool:
        return variant.fits(self.picks)

    def __str__(self) -> str:
        if self.price is None:
            return f"{self.quantity} x {self.name} (no price)"
        each = " each" if self.quantity > 1 else ""
        return f"{self.quantity} x {self.name} ({money.shown(self.price, self.currency)}{each})"


class Cart:
    def __init__(self, memory: dict[str, Any]) -> None:
        self._memory = memory

    @property
    def lines(self) -> list[Line]:
        return [Line(**line) for line in self._memory.get("cart", [])]

    @lines.setter
    def lines(self, lines: list[Line]) -> None:
        self._memory["cart"] = [line.model_dump() for line in lines if line.quantity > 0]

    def count(self, id_: Id | None = None) -> int:
        """How many there are of one item, or of all."""
        return sum(line.quantity for line in self.lines if id_ in (None, line.id))

    def held(self, product: Product, words: str = "") -> list[Line]:
        """A product's lines, or those that a size, a colour or a line's `choice` picks out."""
        lines = [line for line in self.lines if line.id == product.id]
        if exact := [line for line in lines if words and line.choice == words]:
            return exact
        for part in filter(None, words.split(", ")):
            picks, sizes = product.picked([part], part), [*{e.size: 0 for e in lines if e.size}]
            if sizes and (SIZE in picks or not picks):
                picks = {SIZE: size_among(sizes, part) or picks.get(SIZE, part)}
            lines = [e for e in lines if all(e.picks.get(k, v) == v for k, v in picks.items())]
        return lines

    def room_for(self, product: Product, variant: Variant) -> int | None:
        """How many more of a variant the shop can supply. None if there is no limit."""
        lines = self.held(product)
        sharing = [e for e in product.variants if e.shares_stock] if variant.shares_stock else []
        taken = sum(e.quantity for e in lines if any(map(e.is_of, sharing or [variant])))
        own = sum(e.quantity for e in lines if e.is_of(variant))
        limits = [variant.stock - taken] if isinstance(variant.stock, int) else []
        limits += [0] * variant.sold_out + ([] if variant.most is None else [variant.most - own])
        return max(min(limits), 0) if limits else None

    def add(self, new: Line) -> None:
        lines = self.lines
        same = next((each for each in lines if (each.id, each.picks) == (new.id, new.picks)), None)
        if same:
            same.quantity += new.quantity
        self.lines = lines if same else [*lines, new]

    def remove(self, some: list[Line], quantity: int | None = None) -> int:
        """Take some out of some lines, the latest first, or all of them. Returns how many went."""
        lines, removed = self.lines, 0
        for line in reversed([each for each in lines if each in some]):
            taken = line.quantity if quantity is None else min(line.quantity, quantity - removed)
            line.quantity -= taken
            removed += taken
        self.lines = lines
        return removed

    @property
    def total(self) -> str:
        """The sum of the prices, in each currency. Empty if nothing in the cart has a price."""
        sums: dict[str, Decimal] = defaultdict(Decimal)
        for line in self.lines:
            if line.price is not None:
                sums[line.currency] += money.exactly(line.price) * line.quantity
        return listed([money.shown(amount, currency) for currency, amount in sums.items()])

    def summary(self) -> str:
        count = self.count()
        if not count:
            return "Your cart is empty."
        held = f"Your cart has {count} item{'s' * (count > 1)}"
        if not self.total:
            return f"{held}."
        unpriced = any(line.price is None for line in self.lines)
        return f"{held}, {self.total} in total{' for those with a price' * unpriced}."


def line_of(product: Product, variant: Variant, picks: Picks, quantity: int, now: datetime) -> Line:
    """`picks` are the options that the shopper gave. Those that they settle are filled in."""
    chosen = {name: own[0] for name, own in variant.options.items() if not own[1:]}
    chosen = {k: v for k, v in chosen.items() if product.options[k][1:]} | dict(picks)
    others = {k: chosen[k] for k, own in product.options.items() if k in chosen and own[1:]}
    return Line(
        id=product.id,
        description=product.description,
        quantity=quantity,
        size=chosen.get(SIZE, ""),
        options={name: value for name, value in others.items() if name != SIZE},
        sku=variant.sku,
        variant_id=variant.id,
        price=variant.price_at(now),
        currency=product.attributes.get("currency", ""),
    )
