"""The tools that show and change the cart."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.shopping.cart import Cart, Line
from deixis.agents.shopping.conditions import Conditions
from deixis.agents.shopping.replies import agree, sentence, the, value_of
from deixis.agents.shopping.shop import in_stock, line_of, size_among
from deixis.agents.shopping.tools.facts import clause
from deixis.core.errors import UserError
from deixis.core.reference import Referent
from deixis.language import closed_forms
from deixis.language.english import listed
from deixis.tools.clarifying import Clarification
from deixis.tools.tool import Answer, Call, Tool

MAX_QUANTITY = 999
Needs = Literal["nothing", "referents"]


def _size_field(description: str) -> Any:
    return Field(default="", max_length=40, description=description)


class CartChange(Tool):
    """A change that "no, the other one" or "undo" can take back."""

    changes: ClassVar[bool] = True

    @abstractmethod
    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        """Make the change for one item, and say what was done. Raise `UserError` to refuse."""

    def items(self, call: Call) -> Sequence[Referent]:
        return call.referents

    def run(self, call: Call) -> Answer:
        cart, said = Cart(call.memory), []
        last = call.memory.get("last_change", {})
        if call.corrects and last.get("about") == list(call.corrects):
            said += ["I took back the last change."] * (last["before"] != _lines(call))
            call.memory["cart"] = last["before"]
        _note_change(call, self.name, self.items(call))
        for item in self.items(call):
            try:
                said.append(self.change(cart, item, call))
            except UserError as refusal:
                said.append(sentence(str(refusal)))
        return Answer(" ".join(said), [each.id for each in self.items(call)])


def _lines(call: Call) -> list[dict[str, Any]]:
    return list(call.memory.get("cart", []))


def _note_change(call: Call, tool: str, items: Sequence[Referent] = ()) -> None:
    """Keep the cart as it was before this request, and before the whole message."""
    last = call.memory.get("last_change", {})
    same_message = call.batch and last.get("batch") == call.batch
    call.memory["last_change"] = {
        "tool": tool,
        "about": [item.id for item in items],
        "before": _lines(call),
        "batch": call.batch,
        "before_batch": last["before_batch"] if same_message else _lines(call),
    }


def _line(cart: Cart, item: Referent, quantity: int, size: str, call: Call) -> Line:
    """A line to add to the cart, if the shop can supply it."""
    if call.context.has_catalogue and not call.context.is_listed(item):
        raise UserError(f"{the(item)} {agree(item, 'is', 'are')} not in the catalogue")
    stock = in_stock(item)
    if stock == 0:
        raise UserError(f"{the(item)} {agree(item, 'is', 'are')} out of stock")
    if stock and cart.count(item.id) + quantity > stock:
        raise UserError(f"there are only {stock} of {the(item)} in stock")
    if cart.count(item.id) + quantity > MAX_QUANTITY:
        raise UserError(f"a cart holds at most {MAX_QUANTITY} of an item")
    if size and "sizes" in item.attributes and not size_among(item, size):
        comes = agree(item, "comes", "come")
        raise UserError(f"{the(item)} {comes} in {value_of(item, 'sizes')}, but not in {size}")
    return line_of(item, quantity, size)


def _which_size(item: Referent, sizes: Sequence[str], argument: str) -> Clarification | None:
    text = f"Which size of {the(item)}: {listed(sizes, 'or')}?"
    return Clarification.of_values(text, argument, sizes, [item.id]) if sizes[1:] else None


def _held(cart: Cart, item: Referent, size: str = "") -> list[Line]:
    """An item's lines, or its line in a size."""
    lines = [line for line in cart.lines if line.id == item.id]
    if size and any(line.size for line in lines):
        own = closed_forms.size_among([line.size for line in lines], size)
        lines = [line for line in lines if line.size == own]
    return lines


def _not_held(item: Referent, size: str) -> UserError:
    return UserError(f"your cart doesn't hold {the(item)}{f' in {size}' * bool(size)}")


def _named(call: Call) -> str:
    return listed([*map(the, call.referents)])


class AddToCart(CartChange):
    """Put an item in the cart. The shopper is asked for its size if that is missing."""

    examples: ClassVar[tuple[str, ...]] = (
        "Add it to my cart",
        "I'll take it",
        "Put it in my basket",
        "I want to buy it",
    )

    class Arguments(Conditions):
        quantity: int = Field(default=1, ge=1, le=MAX_QUANTITY, description="Of each item.")
        size: str = _size_field("Only if the shopper has given it.")
        qualities: list[str] = Field(default=[], description='Add it only if it is so: "leather".')

    def offer(self, call: Call) -> str:
        count, size = call.arguments.quantity, call.arguments.size
        return f"add {f'{count} of ' * (count > 1)}{_named(call)}{f' in {size}' * bool(size)}"

    def lacks(self, call: Call) -> Clarification | None:
        item = self.items(call)[0] if call.referents else None
        if not item or call.arguments.size or in_stock(item) == 0 or self._unmet(item, call):
            return None
        return _which_size(item, item.attributes.get("sizes", ()), "size")

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        if unmet := self._unmet(item, call):
            raise UserError(f"{the(item)} {unmet}, so I haven't added {agree(item, 'it', 'them')}")
        line = _line(cart, item, call.arguments.quantity, call.arguments.size, call)
        cart.add(line)
        return f"Added {line}."

    def _unmet(self, item: Referent, call: Call) -> str:
        asked = call.arguments
        if lacking := [each for each in asked.qualities if not call.context.has(item, each)]:
            return f"{agree(item, 'is', 'are')} not listed as {listed(lacking, 'or')}"
        name = asked.failed(item)
        return name and (clause(item, name) if name in item.attributes else f"has no {name} listed")


class SwapCartItem(AddToCart):
    """Replace an item in the cart with another. `about` is the old one, then the new one."""

    examples: ClassVar[tuple[str, ...]] = ("Swap it for the other one",)

    def items(self, call: Call) -> Sequence[Referent]:
        return call.referents[-1:]

    def offer(self, call: Call) -> str:
        return f"swap {the(call.referents[0])} for {the(call.referents[-1])}"

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        old, rest = call.referents[0], Cart({"cart": _lines(call)})
        if not (removed := rest.remove(old.id)):
            raise _not_held(old, "")
        added = super().change(rest, item, call)  # If this refuses, the old item stays.
        cart.lines = rest.lines
        return f"Removed {removed} x {old.description}. {added}"


class RemoveFromCart(CartChange):
    """Take items out of the cart."""

    examples: ClassVar[tuple[str, ...]] = ("Remove it from my cart", "Take it out")

    class Arguments(BaseModel):
        quantity: int | None = Field(default=None, ge=1, description="All of them, if not given.")
        size: str = _size_field("Which line, if the item is there in several sizes.")
        every_size: bool = False

    def offer(self, call: Call) -> str:
        count = call.arguments.quantity
        return f"remove {f'{count} of ' * bool(count)}{_named(call)}"

    def lacks(self, call: Call) -> Clarification | None:
        if call.arguments.size or call.arguments.every_size or not call.referents:
            return None
        lines = _held(Cart(call.memory), call.referents[0])
        return _which_size(call.referents[0], [line.size for line in lines], "size")

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        if not (lines := _held(cart, item, call.arguments.size)):
            raise _not_held(item, call.arguments.size)
        size = None if lines[1:] else lines[0].size
        removed = cart.remove(item.id, call.arguments.quantity, size)
        return f"Removed {removed} x {item.description}{f', size {size}' * bool(size)}."


class ChangeCartItem(CartChange):
    """Set the quantity or the size of an item that is in the cart."""

    examples: ClassVar[tuple[str, ...]] = ("Make it three", "Change it to a large")

    class Arguments(BaseModel):
        quantity: int | None = Field(default=None, ge=0, le=MAX_QUANTITY)
        size: str = _size_field("The new one.")
        line: str = _size_field("The size that it has now, if it is there in several.")
        partly: bool = Field(default=False, description="Only `quantity` of them change size.")

    def offer(self, call: Call) -> str:
        new = [
            str(each)
            for each in (call.arguments.quantity, call.arguments.size or None)
            if each is not None
        ]
        return f"change {_named(call)}{' to ' * bool(new)}{' in '.join(new)}"

    def lacks(self, call: Call) -> Clarification | None:
        if not call.referents:
            return None
        item, asked = call.referents[0], call.arguments
        if asked.quantity is None and not asked.size:
            return _which_size(item, item.attributes.get("sizes", ()), "size")
        return _which_size(item, [line.size for line in self._meant(item, call)], "line")

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        asked, rest = call.arguments, Cart({"cart": _lines(call)})
        if not (lines := self._meant(item, call)):
            raise _not_held(item, asked.line)
        old = lines[-1]
        quantity = old.quantity if asked.quantity is None else asked.quantity
        rest.remove(item.id, quantity if asked.partly else None, old.size)
        if quantity:
            rest.add(line := _line(rest, item, quantity, asked.size or old.size, call))
        cart.lines = rest.lines
        return f"Changed that to {line}." if quantity else f"Removed {the(item)}."

    def _meant(self, item: Referent, call: Call) -> list[Line]:
        cart, asked = Cart(call.memory), call.arguments
        lines = _held(cart, item, asked.line)
        same = _held(cart, item, asked.size) if asked.size and not asked.line else []
        # "Three in medium" is about the medium line, and "change it to medium" about another.
        if same and asked.quantity is not None and not asked.partly:
            return same
        return [line for line in lines if line not in same] or lines


class ShowCart(Tool):
    """List what is in the cart, with the total."""

    needs: ClassVar[Needs] = "nothing"
    examples: ClassVar[tuple[str, ...]] = ("What's in my cart?", "What is my total?")

    def offer(self, call: Call) -> str:
        return "just show your cart"

    def run(self, call: Call) -> Answer:
        cart = Cart(call.memory)
        text = "\n".join([cart.summary(), *(f"- {line}" for line in cart.lines)])
        return Answer(text, list(dict.fromkeys(line.id for line in cart.lines)))


class EmptyCart(Tool):
    """Take everything out of the cart."""

    needs: ClassVar[Needs] = "nothing"
    changes: ClassVar[bool] = True
    examples: ClassVar[tuple[str, ...]] = ("Empty my cart",)

    def run(self, call: Call) -> str:
        _note_change(call, self.name)
        Cart(call.memory).lines = []
        return "I took everything out."


class KeepOnly(Tool):
    """Take everything out of the cart except some items."""

    changes: ClassVar[bool] = True

    def offer(self, call: Call) -> str:
        return f"remove all but {_named(call)}"

    def run(self, call: Call) -> str:
        _note_change(call, self.name)
        cart, kept = Cart(call.memory), {item.id for item in call.referents}
        cart.lines = [line for line in cart.lines if line.id in kept]
        return f"I took out all but {_named(call)}."


class Undo(Tool):
    """Take back the last change to the cart."""

    needs: ClassVar[Needs] = "nothing"
    changes: ClassVar[bool] = True
    examples: ClassVar[tuple[str, ...]] = ("Undo that",)

    def offer(self, call: Call) -> str:
        return "undo the last change"

    def run(self, call: Call) -> str:
        last = call.memory.pop("last_change", None) or {"before": _lines(call)}
        if (before := last.get("before_batch", last["before"])) == _lines(call):
            return "There is no change to take back."
        call.memory["cart"] = before
        return "I took back the last change."
