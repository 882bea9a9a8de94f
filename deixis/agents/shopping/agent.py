"""The shopping assistant."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import model_validator

from deixis.agents.base import Agent, Source
from deixis.agents.scene_agent import SceneAgent, pointing
from deixis.agents.shopping import absence
from deixis.agents.shopping.answers import amended, with_value
from deixis.agents.shopping.cart import Cart
from deixis.agents.shopping.catalogue.keeping import Catalogues
from deixis.agents.shopping.completing import completed, named_options
from deixis.agents.shopping.conditions import Conditions
from deixis.agents.shopping.follow_ups import follow_up
from deixis.agents.shopping.replies import MAX_LISTED
from deixis.agents.shopping.requests import ADD, CHANGE, LISTINGS, REMOVE, SWAP, Asked
from deixis.agents.shopping.selection import Selection
from deixis.agents.shopping.sentences import mended
from deixis.agents.shopping.shop import SHORTLIST, Shop
from deixis.agents.shopping.sources import Opener
from deixis.agents.shopping.tools import (
    browsing,
    buying,
    checkout,
    facts,
    photo_matching,
    picture_questions,
    policy,
    suggesting,
)
from deixis.agents.shopping.tools.sifting import Sifting
from deixis.agents.shopping.updates import bring_up_to_date
from deixis.core.errors import SetupError, UserError
from deixis.core.plugin import part
from deixis.core.reference import Exchange, Id, Reference, Referent
from deixis.graphs.dialogue import MAX_HISTORY
from deixis.graphs.turn import Done, Request, Turn
from deixis.language.closed_forms import size_among
from deixis.language.english import listed, with_the
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import Phrase, total_wanted
from deixis.language.readings import Reading
from deixis.language.tokens import plain_words
from deixis.language.vocabulary import Vocabulary
from deixis.models.embedders import Embedder
from deixis.tools.meaning import Meanings
from deixis.tools.tool import Tool

PASSAGES = "sentence-transformers/all-mpnet-base-v2"


class ShoppingAgent(SceneAgent):
    """Talks about a photo, a SIMMC scene or a catalogue, and keeps a cart."""

    purpose: ClassVar[str] = "You help a shopper with the items in a picture and a catalogue."
    sources: ClassVar[Mapping[str, Source]] = {
        "image": Source("picture", "A photo"),
        "scene": Source("file", "A SIMMC scene, or what `describe --json` printed"),
        "catalogue": Source("file", "A shop's export, or a table of items"),
    }

    text_embedder: Embedder | None = part(Embedder, "sentence", name=PASSAGES)
    """Matches English needs and questions with descriptions and terms. With null, the reader's
    multilingual encoder does that too."""
    catalogue: Path | None = None
    """The shop's own, which every conversation opens with. By default they open the demo."""
    shows: list[str] = []
    """A catalogue's columns that shoppers may ask about, though they are hidden or unused."""
    currency: str = ""
    """That of the prices for which a catalogue names none, as Shopify's doesn't: `EUR`, say."""
    policy: Path | None = None
    """A text, Markdown or HTML file of the shop's terms, which answers on delivery and the like."""
    contact: str = ""
    """A sentence for when the shop itself must be asked: "Write to help@shop.example."""
    checkout_link: str = ""
    """Where shoppers pay, with `{lines}` for the cart: `https://shop.example/cart/{lines}`."""
    checkout_line: str = "{variant_id}:{quantity}"
    """One of those lines. It may also hold `{sku}`, and the product's `{id}`."""
    checkout_separator: str = ","
    """What stands between two lines."""

    @model_validator(mode="after")
    def _can_be_followed(self) -> Self:
        checkout.checked_templates(self.checkout_link, self.checkout_line)
        if self.policy and not self.policy.is_file():
            raise ValueError(f"the policy {self.policy} is no file")
        return self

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
            checkout.Checkout(
                link=self.checkout_link,
                line=self.checkout_line,
                separator=self.checkout_separator,
                contact=self.contact,
            ),
            policy.Policy(file=self.policy, contact=self.contact),
            photo_matching.MatchPhoto(),
        ]

    @property
    def meanings(self) -> Meanings:
        return replace(super().meanings, english=self.text_embedder)

    @cached_property
    def catalogues(self) -> Catalogues:
        return Catalogues(self.checkpoints, self.shows, self.currency, self.catalogue)

    def open(self, turn: Turn, **sources: Any) -> None:
        known, memory = {name: sources.pop(name, None) for name in self.sources}, turn.memory
        Agent.open(self, turn, **sources)
        if known["catalogue"] is None and not memory:
            known["catalogue"] = self.catalogue
        before = memory.get("picture"), memory.get("catalogue")
        opener = Opener(self.files, self.catalogues, self.resolve.describer, self.embedder)
        opener.open(memory, turn.thread, **known)
        if memory["picture"] != before[0]:
            memory["photo_at"] = min(len(turn.history), MAX_HISTORY - 1)
        if memory["catalogue"] != before[1]:
            bring_up_to_date(memory, self._shop(turn), same_file=False)

    def context(self, turn: Turn) -> Shop:
        bring_up_to_date(turn.memory, shop := self._shop(turn))
        return shop

    def _shop(self, turn: Turn) -> Shop:
        memory = turn.memory
        if "scenes" not in memory:
            raise UserError("This conversation has no shop: open one with a photo or a catalogue.")
        goods = self.catalogues.current(memory["catalogue"]) if memory["catalogue"] else None
        shown = memory["demo"], memory.get("display", False), turn.at
        return Shop(self.view(turn), Cart(memory), self.meanings, goods, *shown)

    def vocabulary(self, turn: Turn) -> Vocabulary:
        return self.context(turn).vocabulary

    def news(self, turn: Turn) -> str:
        self.context(turn)
        return "\n".join(turn.memory.pop("news", ()))

    def greeting(self, turn: Turn) -> str:
        shop = self.context(turn)
        if shop.is_demo:
            return f'This is the demo shop. {browsing.survey(shop)} Try "How much is the jacket?"'
        if shop.has_shoppers_photo:
            return (
                f'I have your photo. Try "Do you have something like this?" {browsing.survey(shop)}'
            )
        return f"{browsing.survey(shop)} {self.abilities(turn)}"

    def abilities(self, turn: Turn) -> str:
        if self.context(turn).has_catalogue:
            return (
                "I can find, compare and recommend items, give their details, and keep your cart."
            )
        return "Ask me what is there, where it is or what it looks like."

    def cannot(self, turn: Turn) -> Request:
        if policy.answering(turn.message, self.policy, self.context(turn))[1] >= policy.UNASKED:
            return Request(tool="policy")
        return super().cannot(turn)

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

    def answered(self, choice: str, turn: Turn) -> Request:
        waiting, asked = turn.previous, turn.question
        if waiting and asked and asked.about == "argument" and choice in asked.choices:
            return with_value(waiting, asked.attribute, choice)
        return super().answered(choice, turn)

    def hear(self, turn: Turn) -> list[Request]:
        answered, waiting = super().hear(turn), turn.previous
        if waiting and answered and answered[0].among and len(turn.options) >= SHORTLIST:
            # The question was about the first of many, so its answer goes to the whole catalogue.
            said = self.context(turn).phrase(answered[0].phrases[0] or turn.message)
            words = " ".join(e for e in said.text.split() if e.lower() not in ("the", "one"))
            if said.describes:
                first = said.text if said.names else f"{waiting.phrases[0]} {words}"
                answered[0] = answered[0].but(phrases=[first, *waiting.phrases[1:]], among=[])
        return answered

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
        self.look_again(phrase, turn, named=not turn.memory["catalogue"])
        shop, asked = self.context(turn), request.arguments
        size = str(asked.get("line") or asked.get("size") or "")
        if size and shop.vocabulary.knows(size.lower()) and not shop.goods.in_size(size).any():
            phrase = f"{phrase} {size}"  # The catalogue's own "large mug".
        picks_a_line = size and (request.tool == REMOVE or "line" in asked)
        if by_size := picks_a_line and "again" in request.hints and not request.among:
            phrase = "any item"
        if request.tool == SWAP and request.referents:  # "For the grey one" is another of its kind.
            turn = replace(turn, history=(*turn.history, Exchange(mentioned=(*request.referents,))))
        said, lines = shop.phrase(phrase), shop.cart.lines
        wanted = self.wanted(parse(said.text, shop.vocabulary).phrases, request, turn)
        among = [*turn.options, *(line.id for line in lines)]
        reference = shop.reference(said.text, turn.history, among, wanted)
        ids = {each.id for each in reference.candidates}
        if request.tool in absence.IN_THE_CART or (request.tool == SWAP and not request.referents):
            held = shop.referents([*ids & {line.id for line in lines}])
            ids = {each.id for each in held}
            if picks_a_line:
                ids = {e.id for e in lines if size_among([e.size], size)} & ids or ids
            elif size and "again" in request.hints:
                ids = {e.id for e in held if size_among(e.attributes.get("sizes", ()), size)} or ids
            # "The grey one" is the line that is grey, and not one that could have been.
            ids = {
                e.id
                for e in held
                if shop.cart.held(shop.product(e), ", ".join(named_options(e, [phrase], shop)))
            } & ids or ids
        elif request.tool == ADD and asked.get("without"):
            items = Selection.of(shop, shop.referents([*ids]))
            items = Conditions(without=asked["without"]).passing(shop, items)
            ids = {items.index.ids[row] for row in items.rows} or ids
        placed = (said.relations or said.places) and not (said.noun or request.among)
        if placed and shop.has_catalogue:
            # "The thing next to the hat" is one of the goods, and not the shelf.
            ids = {each for each in ids if each in shop.goods.index.places} or ids
        candidates = tuple(each for each in reference.candidates if each.id in ids)
        wanted, at = 1 if by_size else reference.wanted, pointing(phrase, turn)
        return replace(reference, candidates=candidates, wanted=wanted, at=at)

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
        shows = buying.ShowCart | checkout.Checkout
        if changes and not any(isinstance(tool, shows) for tool in tools[changes[-1] :]):
            texts[changes[-1]] += f" {Cart(turn.memory).summary()}"
        return "\n".join(texts)

    def missing(self, phrase: str, request: Request, turn: Turn) -> Request:
        return absence.instead(
            self.context(turn), phrase, request, self.referents(turn.in_focus, turn)
        )
