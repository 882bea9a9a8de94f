"""What a change to the cart comes to once its items are known, given the cart and the dialogue."""

from collections.abc import Sequence

from deixis.agents.shopping.catalogue.products import SIZE
from deixis.agents.shopping.replies import agree, sentence, the
from deixis.agents.shopping.requests import ADD, CHANGE, MATCH_PHOTO, REMOVE, SWAP
from deixis.agents.shopping.shop import Shop, size_among
from deixis.core.reference import Referent
from deixis.graphs.turn import Request, Turn
from deixis.language.tokens import plain_words


def completed(request: Request, shop: Shop, turn: Turn) -> list[Request]:
    """A request for each item, so that each can be asked about and has its own size."""
    if request.tool == "suggest" and shop.has_shoppers_photo and request.said:
        anchors, asked = shop.referents(request.referents), request.arguments
        if asked.get("relation") != "goes_with" and not any(map(shop.is_listed, anchors)):
            thing = {"thing": request.said[0], "cheapest": asked.get("better") == "cheap"}
            return [request.but(tool=MATCH_PHOTO, arguments=asked | thing)]
    if request.says or request.tool not in (ADD, SWAP, REMOVE, CHANGE):
        return [request]
    items = shop.referents(request.referents)
    if request.tool != SWAP and items[1:] and not request.unsure:
        # "The red shirt and the cap" says nothing of the cap's colour.
        said = [] if request.said[1:] else request.said
        first, *rest = (request.but(referents=[each.id], said=said) for each in items)
        plain = {"corrects": [], "hints": [each for each in request.hints if each != "instead"]}
        return [*completed(first, shop, turn), *(each.but(**plain) for each in rest)]
    if not items or (request.tool != SWAP and items[1:]):
        return [request]
    if request.tool in (REMOVE, CHANGE):
        return [_on_its_line(request, items[0], shop, turn)]
    return [_addition(request.but(), items, shop, turn)]


def named_options(item: Referent, said: Sequence[str], shop: Shop) -> list[str]:
    """The options that an item's phrases name. Those of a landmark or an exception are not its."""
    product = shop.product(item)
    if not any(values[1:] for values in product.options.values()):
        return []
    phrases = [shop.phrase(each) for each in said if each]
    picks = product.picked(e.text for e in phrases if not (e.relations or e.excluded))
    return [f"{name}: {value}" for name, value in picks.items()]


def _on_its_line(request: Request, item: Referent, shop: Shop, turn: Turn) -> Request:
    """Of an item that is there in several sizes, "it" is the line that was last changed."""
    name, last = "size" if request.tool == REMOVE else "line", turn.memory.get("last_change", {})
    product, asked = shop.product(item), dict(request.arguments)
    for option in named_options(item, request.said, shop):
        # "Make it blue" gives a new colour, and "make the blue one two" picks a line.
        if request.tool == CHANGE and not shop.cart.held(product, option):
            asked["options"] = [*asked.get("options", ()), option]
        else:
            asked[name] = ", ".join(filter(None, [asked.get(name), option]))
    request, lines = request.but(arguments=asked, said=[]), shop.cart.held(product)
    fresh = [each.choice for each in lines if each.model_dump() not in last.get("before", [])]
    given = asked.keys() & {name, "every_size"} or asked.keys() >= {"size", "quantity"}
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
    product, said = shop.product(item), request.said
    held = shop.cart.held(product)
    if request.tool == SWAP and said[1:]:
        asked["line"] = ", ".join(named_options(items[0], said[:1], shop))
    options = named_options(item, said[request.tool == SWAP :], shop) + asked.get("options", [])
    request.said = []
    same_message = last.get("batch") == request.batch
    just_added = last.get("tool") in (ADD, SWAP) and last["before"] != turn.memory.get("cart", [])
    if "else" in hints and same_message and just_added:
        return Request(says=f"So I haven't added {the(item)}.")
    replaces = "instead" in hints or request.tool == SWAP
    if (
        replaces
        and held
        and item.id == items[0].id
        and (options or asked.keys() & {"size", "quantity"})
    ):
        given = {name: asked[name] for name in ("size", "quantity", "line") if asked.get(name)}
        change = request.but(tool=CHANGE, arguments=given | {"options": options}, corrects=[])
        return _on_its_line(change.but(hints=["again"], referents=[item.id]), item, shop, turn)
    if "instead" in hints and request.tool == ADD and just_added and not same_message:
        request.corrects = last["about"]
    old = items[:1] if request.tool == SWAP else shop.referents(request.corrects)
    replaced = [line for line in shop.cart.lines if line.id in [each.id for each in old]]
    if request.tool == SWAP and replaced:
        replaced = shop.cart.held(shop.product(items[0]), asked.get("line", "")) or replaced
        asked.setdefault("quantity", sum(line.quantity for line in replaced))
    previous = turn.previous or Request()
    looked_at = previous.tool in ("look_up", "find") and item.id in turn.in_focus
    # "Do you have it in navy?", and then "I'll take it" or "another one".
    earlier = named_options(item, previous.said, shop) if looked_at else []
    if looked_at and previous.tool == "look_up":
        earlier = [f"{k}: {v}" for k, v in product.picked([previous.message]).items()] or earlier
    earlier += [f"{k}: {v}" for e in held[-1:] if "more" in hints for k, v in e.options.items()]
    if options := [*dict.fromkeys([*(e for e in earlier if not e.startswith(SIZE)), *options])]:
        asked["options"] = options
    if "size" not in asked and SIZE not in product.picked(options):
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
            *([previous.arguments.get("size", "")] if looked_at else []),
        ]
        if size := next((each for each in likely if size_among(item, each)), None):
            asked["size"] = size
    picks = product.picked(options, asked.get("size", ""))
    size, others = picks.pop(SIZE, None), [e for e in held if picks.items() <= e.options.items()]
    repeats = (
        just_added
        and last["about"] == [item.id]
        and (others or not picks)
        and (
            size in [e.size for e in others]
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
