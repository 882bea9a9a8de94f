"""The shopping assistant."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from deixis.agents.base import Agent, Source
from deixis.agents.scene_agent import SceneAgent
from deixis.agents.shopping import absence
from deixis.agents.shopping.answers import amended
from deixis.agents.shopping.cart import Cart
from deixis.agents.shopping.completing import completed
from deixis.agents.shopping.conditions import excluded
from deixis.agents.shopping.follow_ups import follow_up
from deixis.agents.shopping.replies import MAX_LISTED
from deixis.agents.shopping.requests import ADD, CHANGE, LISTINGS, REMOVE, SWAP, Asked
from deixis.agents.shopping.sentences import mended
from deixis.agents.shopping.shop import Shop
from deixis.agents.shopping.sources import open_shop
from deixis.agents.shopping.tools import browsing, buying, facts, picture_questions, suggesting
from deixis.agents.shopping.tools.sifting import Sifting
from deixis.core.errors import SetupError, UserError
from deixis.core.reference import Exchange, Id, Reference, Referent
from deixis.graphs.turn import Done, Request, Turn
from deixis.language.closed_forms import size_among
from deixis.language.english import listed, with_the
from deixis.language.phrases.phrase import Phrase, total_wanted
from deixis.language.readings import Reading
from deixis.language.tokens import plain_words
from deixis.tools.tool import Tool


class ShoppingAgent(SceneAgent):
    """Talks about a photo, a SIMMC scene or a catalogue, and keeps a cart."""

    purpose: ClassVar[str] = "You help a shopper with the items in a picture and a catalogue."
    sources: ClassVar[Mapping[str, Source]] = {
        "image": Source("picture", "A photo"),
        "scene": Source("file", "A SIMMC scene, or what `describe --json` printed"),
        "catalogue": Source("file", "A table of items"),
    }

    shows: list[str] = []
    """A catalogue's columns that shoppers may ask about, though they look private: `notes`, say."""

    def own_tools(self) -> list[Tool]:
        return [
            *(facts.LookUp(), facts.Compare(), facts.Locate()),
            *(browsing.Find(), browsing.Count(), browsing.Overview()),
            *(browsing.Recommend(), suggesting.Suggest()),
            *(
                picture_questions.LookAt(model=self.model),
                picture_questions.LookAround(model=self.model),
            ),
            *(buying.AddToCart(), buying.RemoveFromCart(), buying.ChangeCartItem()),
            *(buying.SwapCartItem(), buying.KeepOnly()),
            *(buying.ShowCart(), buying.EmptyCart(), buying.Undo()),
        ]

    def open(self, turn: Turn, **sources: Any) -> None:
        known = {name: sources.pop(name, None) for name in self.sources}
        Agent.open(self, turn, **sources)
        describer = self.resolve.describer
        open_shop(
            turn.memory, turn.thread, self.files, describer, self.embedder, self.shows, **known
        )

    def context(self, turn: Turn) -> Shop:
        if "scenes" not in turn.memory:
            raise UserError("This conversation has no shop: open one with a photo or a catalogue.")
        return Shop(self.view(turn), Cart(turn.memory), self.meanings, turn.memory["demo"])

    def greeting(self, turn: Turn) -> str:
        shop = self.context(turn)
        if shop.is_demo:
            return f'This is the demo shop. {browsing.survey(shop)} Try "How much is the jacket?"'
        return f"{browsing.survey(shop)} {self.abilities(turn)}"

    def abilities(self, turn: Turn) -> str:
        if self.context(turn).has_catalogue:
            return (
                "I can find, compare and recommend items, give their details, and keep your cart."
            )
        return "Ask me what is there, where it is or what it looks like."

    @cached_property
    def untrained_tools(self) -> Sequence[Tool]:
        own = {tool.name for tool in self.own_tools()}
        return [tool for tool in self.tools if tool.name not in own or tool.triggers]

    def situation(self, turn: Turn) -> str:
        if turn.question and turn.question.about == "argument":
            return "size"
        changed = turn.previous and turn.previous.tool in (ADD, SWAP, REMOVE, CHANGE)
        return super().situation(turn) or ("changed" if changed else "")

    def readings(self, turn: Turn) -> list[Reading]:
        return mended(super().readings(turn), self.context(turn))

    def requests(self, reading: Reading, turn: Turn) -> list[Request]:
        asked = Asked(reading, self.context(turn), turn)
        return follow_up(asked) if reading.act == "point" else asked.requests()

    def understand(self, turn: Turn) -> list[Request]:
        requests = super().understand(turn)
        shown = (
            turn.previous
            and turn.previous.tool in ("look_up", *LISTINGS)
            and len(turn.in_focus) == 1
        )
        # "Yes please", when nothing was asked, can only be about the item on show.
        eager = not {"yes", "please"}.isdisjoint(plain_words(turn.message)[:1])
        if (
            shown
            and eager
            and not any(each.tool for each in requests)
            and self.readings(turn)[0].act == "yes"
        ):
            return [Request(tool=ADD, referents=[*turn.in_focus], unsure=True)]
        if not any(each.tool == ADD for each in requests):
            return requests
        # An item that the words name, and that no request is about, is not passed over in silence.
        shop = self.context(turn)
        nouns = {shop.phrase(words).noun for each in requests for words in each.phrases}
        unmarked = (each.unmarked for each in self.readings(turn) if each.act == "add")
        left = [shop.phrase(words).noun for text in unmarked for words in shop.named_in(text)]
        left = [with_the(noun) for noun in dict.fromkeys(left) if noun not in nouns]
        return requests + [Request(says=f"I haven't added {listed(left, 'or')}.")] * bool(left)

    def small_talk(self, reading: Reading, turn: Turn) -> Request:
        if reading.act != "remark":
            return super().small_talk(reading, turn)
        shop = self.context(turn)
        phrases = [shop.phrase(each) for each in reading.said("item")]
        named = [item.id for each in phrases if each.describes for item in shop.matching(each.text)]
        return Request(says="All right. I haven't changed your cart.", referents=named[:MAX_LISTED])

    def amended(self, reading: Reading, turn: Turn) -> Request | None:
        try:
            return amended(Asked(reading, self.context(turn), turn)) or (
                None if reading.said("item") else super().amended(reading, turn)
            )
        except SetupError:
            raise
        except UserError:
            return None

    def dropped(self, requests: Sequence[Request], turn: Turn) -> list[Request]:
        # A shopper who is asked for a size may look something up first, and give it afterwards.
        if requests[0].tool == ADD and not (requests[0].phrases or requests[0].unsure):
            turn.memory["unsized"] = [len(turn.history), requests[0].model_dump(mode="json")]
        return super().dropped(requests, turn)

    def possible(self, request: Request, turn: Turn) -> bool:
        shop = self.context(turn)
        if request.tool not in (*absence.IN_THE_CART, "empty_cart"):
            return True
        held, phrase = (
            [line.id for line in shop.cart.lines],
            shop.phrase([*request.phrases, "it"][0]),
        )
        if held and phrase.describes:
            return bool(shop.matching(shop.sort(phrase.noun or phrase.text), held))
        said = turn.in_focus or held
        return bool(held) and (not request.phrases or any(each in held for each in said))

    def reference(self, phrase: str, request: Request, turn: Turn) -> Reference:
        shop, asked = self.context(turn), request.arguments
        size = str(asked.get("line") or asked.get("size") or "")
        if size and shop.view.vocabulary.knows(size.lower()) and not shop.in_size(size):
            phrase = f"{phrase} {size}"  # The catalogue's own "large mug".
        picks_a_line = size and (request.tool == REMOVE or "line" in asked)
        if by_size := picks_a_line and "again" in request.hints and not request.among:
            phrase = "any item"
        if request.tool == SWAP and request.referents:  # "For the grey one" is another of its kind.
            turn = replace(turn, history=(*turn.history, Exchange(mentioned=(*request.referents,))))
        reference = super().reference(phrase, request, turn)
        ids = {each.id for each in reference.candidates}
        if request.tool in absence.IN_THE_CART or (request.tool == SWAP and not request.referents):
            ids &= {line.id for line in shop.cart.lines}
            if picks_a_line:
                ids = {e.id for e in shop.cart.lines if size_among([e.size], size)} & ids or ids
            elif size and "again" in request.hints:
                ids = shop.in_size(size) & ids or ids
        elif request.tool == ADD:
            for words in asked.get("without", ()):
                ids = ids - excluded(shop, words) or ids
        said = shop.phrase(phrase)
        if (said.relations or said.places) and not said.noun and not request.among:
            # "The thing next to the hat" is one of the goods, and not the shelf.
            ids = {each.id for each in shop.items()} & ids or ids
        candidates = tuple(each for each in reference.candidates if each.id in ids)
        return replace(reference, candidates=candidates, wanted=1 if by_size else reference.wanted)

    def wanted(self, phrases: list[Phrase], request: Request, turn: Turn) -> int | None:
        tool, counts = self.toolbox.get(request.tool), [each.wanted for each in phrases]
        if isinstance(tool, Sifting) or (
            request.tool == "compare"
            and not request.phrases[1:]
            and not request.referents
            and not turn.options
        ):
            return None
        if request.tool in (ADD, SWAP, CHANGE) or request.arguments.get("quantity"):
            # "Add the plates" may mean one product, so several go in only when that is spelled out.
            outright = (each.pronoun or each.determiner in ("all", "every") for each in phrases)
            counts = [
                count if said else count or 1 for count, said in zip(counts, outright, strict=True)
            ]
        return total_wanted(counts)

    def referents(self, ids: Sequence[Id], turn: Turn) -> list[Referent]:
        return self.context(turn).referents(ids)

    def completed(self, request: Request, turn: Turn) -> list[Request]:
        return completed(request, self.context(turn), turn)

    def plainly(self, steps: Sequence[Done], turn: Turn) -> str:
        """The state of the cart is given once, after the last change to it."""
        texts = [each.text for each in steps]
        tools = [self.toolbox.get(each.request.tool) for each in steps if not each.asks]
        changes = [
            at
            for at, tool in enumerate(tools)
            if tool and tool.changes and type(tool).__module__ == buying.__name__
        ]
        if changes and not any(isinstance(tool, buying.ShowCart) for tool in tools[changes[-1] :]):
            texts[changes[-1]] += f" {Cart(turn.memory).summary()}"
        return "\n".join(texts)

    def missing(self, phrase: str, request: Request, turn: Turn) -> Request:
        return absence.instead(
            self.context(turn), phrase, request, self.referents(turn.in_focus, turn)
        )
