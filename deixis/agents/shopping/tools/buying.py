"""The tools that show and change the cart."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.shopping.cart import Cart, Line, label, line_of
from deixis.agents.shopping.catalogue.products import SIZE, SOLD_AT, Picks, Product, options_of
from deixis.agents.shopping.conditions import Conditions
from deixis.agents.shopping.replies import agree, sentence, the, value_of
from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.shop import Shop, in_stock
from deixis.agents.shopping.tools.facts import clause, narrowed
from deixis.core.errors import UserError
from deixis.core.reference import Referent
from deixis.language.english import listed, with_the
from deixis.tools.clarifying import Clarification
from deixis.tools.tool import Answer, Call, Tool

MAX_QUANTITY = 999
Needs = Literal["nothing", "referents"]


def _size_field(description: str) -> Any:
    return Field(default="", max_length=400, description=description)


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


def _picks(item: Referent, call: Call) -> dict[str, str]:
    picks: dict[str, str] = call.context.product(item).picked(
        call.arguments.options, call.arguments.size
    )
    return picks


def _line(cart: Cart, item: Referent, quantity: int, picks: Picks, size: str, shop: Shop) -> Line:
    """A line to add to the cart, if the shop can supply it. `size` is as the shopper gave it."""
    product, is_ = shop.product(item), agree(item, "is", "are")
    if shop.has_catalogue and not shop.is_listed(item):
        raise UserError(f"{the(item)} {is_} not in the catalogue")
    if seller := item.attributes.get(SOLD_AT):
        raise UserError(f"{the(item)} {is_} sold at {seller} and not here")
    if in_stock(item) == 0:
        raise UserError(f"{the(item)} {is_} out of stock")
    if size and not product.picked([], size):
        if SIZE in product.options:
            comes = agree(item, "comes", "come")
            raise UserError(f"{the(item)} {comes} in {value_of(item, 'sizes')}, but not in {size}")
        picks = {**picks, SIZE: size}
    variants = [each for each in product.variants if each.fits(picks)]
    if not variants:
        raise UserError(f"{the(item)} {agree(item, 'does', 'do')}n't come in {label(picks)}")
    variant = min(variants, key=lambda each: each.sold_out)
    which = the(item) + f" in {label(picks)}" * bool(product.variants[1:] and picks)
    if variant.sold_out:
        raise UserError(f"{which} {is_} out of stock")
    if (room := cart.room_for(product, variant)) is not None and quantity > room:
        if variant.most is not None and cart.count(item.id) + quantity > variant.most:
            raise UserError(f"an order may hold only {variant.most} of {which}")
        there = "there is" if variant.stock == 1 else "there are"
        raise UserError(f"{there} only {variant.stock:,} of {which} in stock")
    if cart.count(item.id) + quantity > MAX_QUANTITY:
        raise UserError(f"a cart holds at most {MAX_QUANTITY} of an item")
    return line_of(product, variant, picks, quantity, shop.goods.now)


def _which_option(item: Referent, product: Product, picks: Picks) -> Clarification | None:
    """The question for the first option that is still open, with the values that can be had."""
    variants = product.fitting(picks)
    offered, left = options_of(variants), options_of(e for e in variants if not e.sold_out)
    names = sorted((k for k in left if offered[k][1:]), key=lambda name: name != SIZE)
    if not names:
        return None
    name, values = names[0], left[names[0]]
    gone = [each for each in offered[name] if each not in values]
    text = f"Which {name} of {the(item)}: {listed(values, 'or')}?"
    if not values[1:]:
        text = f"Only {label({name: values[0]})} of {the(item)} is left. Do you want that?"
    elif gone:
        text += f" {listed(gone)} {'are' if gone[1:] else 'is'} sold out."
    return Clarification.of_values(text, name, values, [item.id])


def _which_line(item: Referent, lines: Sequence[Line], argument: str) -> Clarification | None:
    choices, what = [e.choice for e in lines], "one" if any(e.options for e in lines) else "size"
    joined = "; ".join(choices) if what == "one" else listed(choices, "or")
    text = f"Which {what} of {the(item)}: {joined}?"
    return Clarification.of_values(text, argument, choices, [item.id]) if lines[1:] else None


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
        options: list[str] = Field(default=[], description="Its colour and the like, if given.")
        qualities: list[str] = Field(default=[], description='Add it only if it is so: "leather".')

    def offer(self, call: Call) -> str:
        count, size = call.arguments.quantity, call.arguments.size
        return f"add {f'{count} of ' * (count > 1)}{_named(call)}{f' in {size}' * bool(size)}"

    def lacks(self, call: Call) -> Clarification | None:
        item = self.items(call)[0] if call.referents else None
        if not item or SOLD_AT in item.attributes or self._unmet(item, call):
            return None
        product, size = call.context.product(item), call.arguments.size
        wrong_size = size and SIZE in product.options and not product.picked([], size)
        return None if wrong_size else _which_option(item, product, _picks(item, call))

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        if unmet := self._unmet(item, call):
            raise UserError(f"{the(item)} {unmet}, so I haven't added {agree(item, 'it', 'them')}")
        asked = call.arguments
        line = _line(cart, item, asked.quantity, _picks(item, call), asked.size, call.context)
        cart.add(line)
        return f"Added {line}."

    def _unmet(self, item: Referent, call: Call) -> str:
        asked, shop = call.arguments, call.context
        if lacking := [e for e in asked.qualities if not Selection.of(shop, [item]).having(e)]:
            return f"{agree(item, 'is', 'are')} not listed as {listed(lacking, 'or')}"
        name = asked.failed(item := narrowed(item, _picks(item, call), shop))
        return name and (clause(item, name) if name in item.attributes else f"has no {name} listed")


class SwapCartItem(AddToCart):
    """Replace an item in the cart with another. `about` is the old one, then the new one."""

    examples: ClassVar[tuple[str, ...]] = ("Swap it for the other one",)

    class Arguments(AddToCart.Arguments):
        line: str = _size_field("The old one's colour or size, if it is there in several.")

    def items(self, call: Call) -> Sequence[Referent]:
        return call.referents[-1:]

    def offer(self, call: Call) -> str:
        return f"swap {the(call.referents[0])} for {the(call.referents[-1])}"

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        old, rest = call.referents[0], Cart({"cart": _lines(call)})
        if not (removed := rest.remove(rest.held(call.context.product(old), call.arguments.line))):
            raise _not_held(old, "")
        added = super().change(rest, item, call)  # If this refuses, the old item stays.
        cart.lines = rest.lines
        return f"Removed {removed} x {old.description}. {added}"


class RemoveFromCart(CartChange):
    """Take items out of the cart."""

    examples: ClassVar[tuple[str, ...]] = ("Remove it from my cart", "Take it out")

    class Arguments(BaseModel):
        quantity: int | None = Field(default=None, ge=1, description="All of them, if not given.")
        size: str = _size_field("Its size or colour, if the item is there in several.")
        every_size: bool = False

    def offer(self, call: Call) -> str:
        count = call.arguments.quantity
        return f"remove {f'{count} of ' * bool(count)}{_named(call)}"

    def lacks(self, call: Call) -> Clarification | None:
        if call.arguments.every_size or not call.referents:
            return None
        lines = Cart(call.memory).held(
            call.context.product(item := call.referents[0]), call.arguments.size
        )
        return _which_line(item, lines, "size")

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        if not (lines := cart.held(call.context.product(item), call.arguments.size)):
            raise _not_held(item, call.arguments.size)
        removed = cart.remove(lines, call.arguments.quantity)
        return f"Removed {removed} x {item.description if lines[1:] else lines[0].name}."


class ChangeCartItem(CartChange):
    """Set the quantity, size or colour of an item that is in the cart."""

    examples: ClassVar[tuple[str, ...]] = ("Make it three", "Change it to a large")

    class Arguments(BaseModel):
        quantity: int | None = Field(default=None, ge=0, le=MAX_QUANTITY)
        size: str = _size_field("The new one.")
        options: list[str] = Field(default=[], description="The new colour or the like.")
        line: str = _size_field("The size or colour that it has now, if it is there in several.")
        partly: bool = Field(default=False, description="Only `quantity` of them change size.")

    def offer(self, call: Call) -> str:
        new = [
            str(each)
            for each in (
                call.arguments.quantity,
                call.arguments.size or None,
                *call.arguments.options,
            )
            if each is not None
        ]
        return f"change {_named(call)}{' to ' * bool(new)}{' in '.join(new)}"

    def lacks(self, call: Call) -> Clarification | None:
        if not call.referents:
            return None
        item, asked = call.referents[0], call.arguments
        if asked.quantity is None and not (asked.size or asked.options):
            return _which_option(item, call.context.product(item), {})
        return _which_line(item, self._meant(item, call), "line")

    def change(self, cart: Cart, item: Referent, call: Call) -> str:
        asked, rest = call.arguments, Cart({"cart": _lines(call)})
        if not (lines := self._meant(item, call)):
            raise _not_held(item, asked.line)
        old = lines[-1]
        quantity = old.quantity if asked.quantity is None else asked.quantity
        rest.remove([old], quantity if asked.partly else None)
        if quantity:
            picks = old.picks | _picks(item, call)
            rest.add(line := _line(rest, item, quantity, picks, asked.size, call.context))
        cart.lines = _in_order(rest.lines, cart.lines)
        return f"Changed that to {line}." if quantity else f"Removed {with_the(old.name)}."

    def _meant(self, item: Referent, call: Call) -> list[Line]:
        cart, asked = Cart(call.memory), call.arguments
        product, new = call.context.product(item), ", ".join([asked.size, *asked.options])
        lines = cart.held(product, asked.line)
        same = [each for each in cart.held(product, new) if new and each in lines]
        # "Three in medium" is about the medium line, and "change it to medium" about another.
        if same and asked.quantity is not None and not asked.partly:
            return same
        return [line for line in lines if line not in same] or lines


def _in_order(lines: list[Line], before: list[Line]) -> list[Line]:
    """A line whose quantity changes stays where it was."""
    places = [(each.id, each.picks) for each in before]
    return sorted(lines, key=lambda e: [*places, (e.id, e.picks)].index((e.id, e.picks)))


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
