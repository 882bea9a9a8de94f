"""The shopping assistant."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from deixis.agents.base import Agent
from deixis.agents.shopping import absence
from deixis.agents.shopping.rules.reading import help_text, read
from deixis.agents.shopping.shop import Shop
from deixis.agents.shopping.sources import open_shop, shop_of
from deixis.agents.shopping.tools import browsing, buying, facts, picture_questions
from deixis.core.plugin import part
from deixis.core.reference import Id, Reference, Referent, SceneReference
from deixis.graphs.base import Graph
from deixis.graphs.resolve import Resolve
from deixis.graphs.turn import Request, Turn
from deixis.language.english import plural
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import Phrase
from deixis.models.embedders import SiglipEmbedder
from deixis.tools import clarifying
from deixis.tools.clarifying import POSITION, Clarification
from deixis.tools.tool import Tool

IN_THE_CART = ("remove_from_cart", "change_cart_item")
"""The tools whose phrases mean something in the cart."""


class ShoppingAgent(Agent):
    """Talks about a photo, a SIMMC scene or a catalogue, and keeps a cart."""

    purpose: ClassVar[str] = "You help a shopper with the items in a picture and a catalogue."
    asks_about: ClassVar[tuple[tuple[str, ...], ...]] = (
        ("kind", "colour", "pattern", POSITION),
        ("name", "brand", "material"),
    )

    resolve: Resolve = part(Graph, "resolve")
    embedder: SiglipEmbedder | None = part(SiglipEmbedder, "siglip")
    """Helps to match catalogue items that have no box to the objects in the picture."""

    def own_tools(self) -> list[Tool]:
        return [
            *(facts.LookUp(), facts.Compare(), facts.Locate()),
            *(browsing.Find(), browsing.Count(), browsing.Overview()),
            *(browsing.Recommend(), browsing.Suggest()),
            *(
                picture_questions.LookAt(model=self.model),
                picture_questions.LookAround(model=self.model),
            ),
            *(buying.AddToCart(), buying.RemoveFromCart(), buying.ChangeCartItem()),
            *(buying.ShowCart(), buying.EmptyCart(), buying.Undo()),
        ]

    def open(self, turn: Turn, **sources: Any) -> None:
        known = {key: sources.pop(key, None) for key in ("image", "scene", "catalogue")}
        super().open(turn, **sources)
        files, describer = self.checkpoints, self.resolve.describer
        keep = partial(files.keep, turn.thread)
        open_shop(turn.memory, keep, files, describer, self.embedder, **known)

    def context(self, turn: Turn) -> Shop:
        return shop_of(turn.memory, self.checkpoints)

    def greeting(self, turn: Turn) -> str:
        shop = self.context(turn)
        if shop.is_demo:
            return f'This is the demo shop. {browsing.survey(shop)} Try "How much is the jacket?"'
        return f"{browsing.survey(shop)} {help_text(shop)}"

    def understand(self, turn: Turn) -> list[Request]:
        return read(self.context(turn), turn)

    def phrases(self, text: str, turn: Turn) -> list[str]:
        found = parse(text, self.context(turn).stock.vocabulary).phrases
        vocabulary = self.context(turn).stock.vocabulary
        # The rest of the message is the tool's own business: "to France", "in euros".
        sure = [each for each in found if not each.noun or vocabulary.knows(each.noun)]
        return [each.text for each in sure or found[:1] if not each.guessed] or ["it"]

    def reference(self, phrase: str, request: Request, turn: Turn) -> Reference:
        shop = self.context(turn)
        wanted = self._wanted(parse(phrase, shop.stock.vocabulary).phrases, request, turn)
        reference = SceneReference.of(
            phrase, shop.scene, turn.history, shop.stock.earlier, shop.picture, wanted
        )
        if request.tool in IN_THE_CART:
            held = {line.id for line in shop.cart.lines}
            candidates = tuple(each for each in reference.candidates if each.id in held)
            return replace(reference, candidates=candidates)
        return reference

    def _wanted(self, phrases: list[Phrase], request: Request, turn: Turn) -> int | None:
        tool, counts = self.toolbox.get(request.tool), [each.wanted for each in phrases]
        if isinstance(tool, browsing.Sifting):
            return None
        if isinstance(tool, buying.AddToCart) and not turn.options:
            # "Add the plates" may mean one product, so several go in only when that is spelled out.
            outright = (each.pronoun or each.determiner in ("all", "every") for each in phrases)
            counts = [
                count if said else count or 1 for count, said in zip(counts, outright, strict=True)
            ]
        return None if None in counts else sum(filter(None, counts)) or 1

    def referents(self, ids: Sequence[Id], turn: Turn) -> list[Referent]:
        return self.context(turn).referents(ids)

    def question(self, options: Sequence[Referent], request: Request, turn: Turn) -> Clarification:
        # Someone who asks for the colour can't be asked for it.
        unknown = request.arguments.get("attributes", ())
        tiers = [[name for name in tier if name not in unknown] for tier in self.asks_about]
        if not all(each.box for each in options):
            tiers = [[*tiers[0], *["name"] * (len(options) <= clarifying.MAX_NAMED)], tiers[1]]
        sorts = {each.attributes.get("kind") for each in options}
        return clarifying.ask(options, tiers, (len(sorts) == 1 and sorts.pop()) or "one")

    def missing(self, phrase: str, request: Request, turn: Turn) -> Request:
        shop = self.context(turn)
        said = [*parse(phrase, shop.stock.vocabulary).phrases, Phrase()][0]
        if request.tool in IN_THE_CART:
            absent = "I can't find that in your cart. " if shop.cart.lines else ""
            return Request(says=absent + shop.cart.summary())
        alike = shop.matching(f"any {plural(said.noun)}") if said.noun else []
        alike = [each for each in alike if shop.is_listed(each)] or alike
        if not alike and absence.may_be_undetected(said, request.tool, request.arguments, shop):
            arguments = {"question": request.message, "about_unseen": absence.thing(said)}
            return Request(tool="look_around", arguments=arguments, message=request.message)
        # The request stays on record, so that "the first one, then" can take it up.
        ids = [each.id for each in alike]
        says = absence.not_there(said, alike, shop)
        return request.model_copy(update={"says": says, "phrases": [], "referents": ids})
