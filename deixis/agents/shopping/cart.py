"""A shopper's cart, kept in the conversation's memory."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from deixis.agents.shopping import money
from deixis.core.reference import Id
from deixis.language.english import listed


class Line(BaseModel):
    id: Id
    description: str
    quantity: int
    size: str = ""
    price: float | None = None
    """Of one."""
    currency: str = ""

    def __str__(self) -> str:
        size = f", size {self.size}" if self.size else ""
        if self.price is None:
            return f"{self.quantity} x {self.description}{size} (no price)"
        each = " each" if self.quantity > 1 else ""
        price = money.shown(self.price, self.currency)
        return f"{self.quantity} x {self.description}{size} ({price}{each})"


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

    def add(self, new: Line) -> None:
        lines = self.lines
        same = next((each for each in lines if (each.id, each.size) == (new.id, new.size)), None)
        if same:
            same.quantity += new.quantity
        self.lines = lines if same else [*lines, new]

    def remove(self, id_: Id, quantity: int | None = None, size: str | None = None) -> int:
        """Take out some of an item, the latest first, or all of it. Returns how many went."""
        lines, removed = self.lines, 0
        for line in reversed(lines):
            if line.id == id_ and size in (None, line.size):
                taken = (
                    line.quantity if quantity is None else min(line.quantity, quantity - removed)
                )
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
