"""What a change to the cart comes to once its items are known, given the cart and the dialogue."""

from deixis.agents.shopping.replies import agree, sentence, the
from deixis.agents.shopping.requests import ADD, CHANGE, REMOVE, SWAP
from deixis.agents.shopping.shop import Shop, size_among
from deixis.core.reference import Referent
from deixis.graphs.turn import Request, Turn
from deixis.language.tokens import plain_words


def completed(request: Request, shop: Shop, turn: Turn) -> list[Request]:
    """A request for each item, so that each can be asked about and has its own size."""
    if request.says or request.tool not in (ADD, SWAP, REMOVE, CHANGE):
        return [request]
    items = shop.referents(request.referents)
    if request.tool != SWAP and items[1:] and not request.unsure:
        first, *rest = (request.but(referents=[each.id]) for each in items)
        plain = {"corrects": [], "hints": [each for each in request.hints if each != "instead"]}
        return [*completed(first, shop, turn), *(each.but(**plain) for each in rest)]
    if not items or (request.tool != SWAP and items[1:]):
        return [request]
    if request.tool in (REMOVE, CHANGE):
        return [_on_its_line(request, items[0], shop, turn)]
    return [_addition(request.but(), items, shop, turn)]


def _on_its_line(request: Request, item: Referent, shop: Shop, turn: Turn) -> Request:
    """Of an item that is there in several sizes, "it" is the line that was last changed."""
    name, last = "size" if request.tool == REMOVE else "line", turn.memory.get("last_change", {})
    lines = [each for each in shop.cart.lines if each.id == item.id]
    fresh = [each.size for each in lines if each.model_dump() not in last.get("before", [])]
    given = request.arguments.keys() & {name, "every_size"} or request.arguments.keys() >= {
        "size",
        "quantity",
    }
    if (
        request.tool == REMOVE
        and last.get("batch") == request.batch
        and last["about"] == [item.id]
        and last["tool"] == ADD
        and "doubted" not in request.hints
    ):
        # One message seldom adds an item and takes it out again.
        return request.but(unsure=True, hints=[*request.hints, "doubted"])
    if lines[1:] and len(fresh) == 1 and "again" in request.hints and not given:
        return request.but(arguments=request.arguments | {name: fresh[0]})
    return request


def _addition(request: Request, items: list[Referent], shop: Shop, turn: Turn) -> Request:
    item, asked, hints = items[-1], request.arguments, request.hints
    last = turn.memory.get("last_change", {})
    held = [each for each in shop.cart.lines if each.id == item.id]
    same_message = last.get("batch") == request.batch
    just_added = last.get("tool") in (ADD, SWAP) and last["before"] != turn.memory.get("cart", [])
    if "else" in hints and same_message and just_added:
        return Request(says=f"So I haven't added {the(item)}.")
    replaces = "instead" in hints or request.tool == SWAP
    if replaces and held and item.id == items[0].id and asked.keys() & {"size", "quantity"}:
        given = {name: asked[name] for name in ("size", "quantity") if name in asked}
        return request.but(tool=CHANGE, arguments=given, hints=["again"], corrects=[])
    if "instead" in hints and request.tool == ADD and just_added and not same_message:
        request.corrects = last["about"]
    old = items[:1] if request.tool == SWAP else shop.referents(request.corrects)
    replaced = [line for line in shop.cart.lines if line.id in [each.id for each in old]]
    if request.tool == SWAP and replaced:
        asked.setdefault("quantity", sum(line.quantity for line in replaced))
    if "size" not in asked:
        looked_at = (
            turn.previous
            and turn.previous.tool in ("look_up", "find")
            and item.id in turn.previous.referents
        )
        # "The long bag": the size is one of the message's own words, and no other size is.
        sizes = [
            each
            for each in item.attributes.get("sizes", ())
            if len(each) > 1 and not each.isdigit()
        ]
        spoken = [each for each in sizes if each.lower() in plain_words(request.message)]
        likely = [
            *(spoken if len(spoken) == 1 else ()),
            *(line.size for line in held[-1:] if "more" in hints),
            *(line.size for line in replaced[-1:]),
            *([turn.previous.arguments.get("size", "")] if turn.previous and looked_at else []),
        ]
        if size := next((each for each in likely if size_among(item, each)), None):
            asked["size"] = size
    size = size_among(item, asked.get("size", ""))
    repeats = (
        just_added
        and last["about"] == [item.id]
        and (
            size in [e.size for e in held]
            or not (size or (same_message and item.attributes.get("sizes", ())[1:]))
        )
    )
    # "I'll take it, add it to my cart" asks for one, and so does a model that calls twice.
    agrees = (
        "again" in hints and "quantity" not in asked and turn.previous and turn.previous.tool == ADD
    )
    if repeats and (same_message or agrees) and not request.corrects and "more" not in hints:
        text = f"{the(item)} {agree(item, 'is', 'are')} in your cart already"
        return Request(says=sentence(text), referents=[item.id])
    return request
