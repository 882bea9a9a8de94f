"""The tools that put a question to the vision-language model."""

import re
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.shopping.replies import sentence, the, value_of
from deixis.agents.shopping.shop import Shop
from deixis.agents.shopping.tools.facts import facts
from deixis.core.errors import NoAnswer
from deixis.core.picture import Picture
from deixis.core.plugin import part
from deixis.core.reference import Referent
from deixis.language import lexicon
from deixis.language.object_words import UNSPOKEN, terms
from deixis.language.tokens import plain_words
from deixis.models.base import Model, Prompt
from deixis.tools.tool import Call, Tool

MAX_LOOKED_AT = 4


class PictureQuestion(Tool):
    model: Model = part(Model, "local")

    def offer(self, call: Call) -> str:
        return "just answer your question"

    def answers(self, question: str, pictures: list[Picture]) -> list[str]:
        text = f"{question}\nAnswer briefly, from what the picture shows."
        replies = self.model.generate([Prompt.of(text, [each]) for each in pictures], max_tokens=60)
        for reply in replies:
            if reply.failure:
                raise NoAnswer(reply.failure, sentence(f"I couldn't look at that: {reply.text}"))
        texts = (" ".join(reply.text.split()) for reply in replies)
        # A reply that ran out of tokens keeps its whole sentences.
        return [
            sentence(
                (re.sub(r"(?<=[.!?]) [^.!?]*$", "", text) if reply.cut_off else text)
                or "I can't tell"
            )
            for reply, text in zip(replies, texts, strict=True)
        ]


class LookAt(PictureQuestion):
    """Answer a question about how an item looks, from its picture: has it a hood, is it open."""

    examples: ClassVar[tuple[str, ...]] = (
        "Does it have a hood?",
        "Is it waterproof?",
        "What does it weigh?",
    )

    class Arguments(BaseModel):
        question: str = Field(default="", description='About one item, as in "Has it a hood?".')
        aspect: str = Field(default="", description='What is asked about, as in "hood".')
        visible: bool = Field(default=True, description="Whether a picture could show it.")

    def run(self, call: Call) -> str:
        shop: Shop = call.context
        question = call.arguments.question or call.message
        items = call.referents[:MAX_LOOKED_AT]
        said = {
            item.id: text
            for item in items
            if (text := _from_catalogue(shop, item, question, call.arguments))
        }
        views = {item.id: shop.picture_of(item) for item in items if item.id not in said}
        seen = {id_: view for id_, view in views.items() if view}
        answers = dict(
            zip(seen, self.answers(question, [*seen.values()]) if seen else [], strict=True)
        )
        for item in items:
            if item.id in answers:
                said[item.id] = f"Looking at {the(item)}: {answers[item.id]}"
            said.setdefault(
                item.id, f"I have no picture of {the(item)}, and the catalogue doesn't say."
            )
        more = [f"I looked at the first {MAX_LOOKED_AT}."] * (len(call.referents) > MAX_LOOKED_AT)
        return "\n".join([*(said[item.id] for item in items), *more])


def _from_catalogue(shop: Shop, item: Referent, question: str, asked: Any) -> str:
    """The catalogue's own words on the question. A model would only guess at what is invisible."""
    if not shop.is_listed(item):
        return ""
    own = terms(f"{item.description} {item.attributes.get('kind')}")
    words = terms(f"{question} {shop.phrase(asked.aspect).text if asked.aspect else ''}") - own
    words -= lexicon.ONES | lexicon.PRONOUNS
    columns = {shop.vocabulary.facets.get(word) for word in plain_words(question)}
    if bearing := [
        name
        for name, value in item.attributes.items()
        if name not in UNSPOKEN and (name in columns or words & terms(f"{name} {value}"))
    ]:
        # Of a description, only the sentences that bear on the question.
        lines = re.split(r"(?<=[.!?]) ", value_of(item, "description"))
        quoted = " ".join([each for each in lines if words & terms(each)][:3] or lines[:3])
        return facts(
            item.model_copy(update={"attributes": item.attributes | {"description": quoted}}),
            bearing,
        )
    return "" if asked.visible else f"The catalogue doesn't say that of {the(item)}."


class LookAround(PictureQuestion):
    """Answer a question about the picture as a whole: what room it is, what is going on."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"

    class Arguments(BaseModel):
        question: str = ""
        about_unseen: str = Field(
            default="", description='What the question assumes is there, as in "a piano".'
        )

    def run(self, call: Call) -> str:
        picture, thing = call.context.picture, call.arguments.about_unseen
        if picture is None:
            return "There is no picture to look at."
        if thing:
            check = f"Is there {thing} in this picture? Answer yes or no."
            if not self.answers(check, [picture])[0].lower().startswith("yes"):
                return f"I don't see {thing} in the picture."
        return self.answers(call.arguments.question or call.message, [picture])[0]
