"""The shopping assistant."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from deixis.agents.base import Agent, Source
from deixis.agents.scene_agent import SceneAgent
from deixis.agents.shopping import absence
from deixis.agents.shopping.rules.reading import help_text, read
from deixis.agents.shopping.shop import Shop
from deixis.agents.shopping.sources import open_shop, shop_of
from deixis.agents.shopping.tools import browsing, buying, facts, picture_questions
from deixis.core.plugin import part
from deixis.core.reference import Id, Reference, Referent
from deixis.graphs.turn import Request, Turn
from deixis.language.english import plural
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import Phrase, total_wanted
from deixis.models.embedders import SiglipEmbedder
from deixis.tools.tool import Tool

IN_THE_CART = ("remove_from_cart", "change_cart_item")
"""The tools whose phrases mean something in the cart."""


class ShoppingAgent(SceneAgent):
    """Talks about a photo, a SIMMC scene or a catalogue, and keeps a cart."""

    purpose: ClassVar[str] = "You help a shopper with the items in a picture and a catalogue."
    sources: ClassVar[Mapping[str, Source]] = {
        "image": Source("picture", "A photo"),
        "scene": Source("file", "A SIMMC scene, or what `describe --json` printed"),
        "catalogue": Source("file", "A table of items"),
    }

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
        known = {name: sources.pop(name, None) for name in self.sources}
        Agent.open(self, turn, **sources)
        describer = self.resolve.describer
        open_shop(turn.memory, turn.thread, self.files, describer, self.embedder, **known)

    def context(self, turn: Turn) -> Shop:
        return shop_of(turn.memory, self.files)

    def greeting(self, turn: Turn) -> str:
        shop = self.context(turn)
        if shop.is_demo:
            return f'This is the demo shop. {browsing.survey(shop)} Try "How much is the jacket?"'
        return f"{browsing.survey(shop)} {help_text(shop)}"

    def understand(self, turn: Turn) -> list[Request]:
        return read(self.context(turn), turn)

    def phrases(self, text: str, turn: Turn) -> list[str]:
        # In "delivery time?" the unknown word is no item, so the last one is meant.
        return [each.text for each in self.phrases_in(text, turn) if not each.guessed] or ["it"]

    def reference(self, phrase: str, request: Request, turn: Turn) -> Reference:
        reference = super().reference(phrase, request, turn)
        if request.tool in IN_THE_CART:
            held = {line.id for line in self.context(turn).cart.lines}
            candidates = tuple(each for each in reference.candidates if each.id in held)
            return replace(reference, candidates=candidates)
        return reference

    def wanted(self, phrases: list[Phrase], request: Request, turn: Turn) -> int | None:
        tool, counts = self.toolbox.get(request.tool), [each.wanted for each in phrases]
        if isinstance(tool, browsing.Sifting):
            return None
        if isinstance(tool, buying.AddToCart) and not turn.options:
            # "Add the plates" may mean one product, so several go in only when that is spelled out.
            outright = (each.pronoun or each.determiner in ("all", "every") for each in phrases)
            counts = [
                count if said else count or 1 for count, said in zip(counts, outright, strict=True)
            ]
        return total_wanted(counts)

    def referents(self, ids: Sequence[Id], turn: Turn) -> list[Referent]:
        return self.context(turn).referents(ids)

    def missing(self, phrase: str, request: Request, turn: Turn) -> Request:
        shop = self.context(turn)
        said = [*parse(phrase, shop.view.vocabulary).phrases, Phrase()][0]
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
