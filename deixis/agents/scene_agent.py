"""The base of an assistant that talks about objects: in a picture, in a list, or both."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from deixis.agents.reading_agent import ReadingAgent
from deixis.agents.scene_files import SceneFiles, SceneView
from deixis.core.decision import Box
from deixis.core.errors import UserError
from deixis.core.picture import Picture
from deixis.core.plugin import part
from deixis.core.reference import Id, Reference, Referent, SceneReference
from deixis.core.scene import Scene, SceneObject, arranged
from deixis.graphs.base import Graph
from deixis.graphs.resolve import Resolve
from deixis.graphs.turn import Request, Turn
from deixis.language.english import listed
from deixis.language.phrases.parsing import parse
from deixis.language.phrases.phrase import Phrase, total_wanted
from deixis.language.readings import Reading
from deixis.language.tokens import plain_words
from deixis.language.vocabulary import Vocabulary
from deixis.models.embedders import SiglipEmbedder
from deixis.tools import clarifying
from deixis.tools.clarifying import POSITION, Clarification
from deixis.tools.meaning import Meanings
from deixis.tools.tool import Tool


class SceneAgent(ReadingAgent):
    """A subclass gives its `sources` and `own_tools`. This finds and resolves the phrases."""

    asks_about: ClassVar[tuple[tuple[str, ...], ...]] = (
        ("kind", "colour", "pattern", POSITION),
        ("name", "brand", "material"),
    )

    resolve: Resolve = part(Graph, "resolve")
    embedder: SiglipEmbedder | None = part(SiglipEmbedder, "siglip")
    """Matches names across languages, and listed items that have no box to a picture's objects."""

    @cached_property
    def files(self) -> SceneFiles:
        return SceneFiles(self.checkpoints)

    def open(self, turn: Turn, **sources: Any) -> None:
        given = {name: sources.pop(name) for name in self.sources if name in sources}
        super().open(turn, **sources)
        if "scenes" not in turn.memory:
            given = {k: each.default for k, each in self.sources.items() if each.default} | given
        lists, picture = dict(turn.memory.get("lists", {})), self.picture(turn)
        for name, value in given.items():
            if self.sources[name].kind == "picture":
                picture = Picture.open(value)
            if read := self.sources[name].read:
                lists[name] = self.files.keep_scene(
                    turn.thread, Scene(objects=[*read(Path(value))])
                )
        objects = [each for key in lists.values() for each in self.files.scene(key).objects]
        if picture and self.resolve.describer and not objects:
            objects = self.resolve.describer.describe(picture).objects
        turn.memory.update(lists=lists, **self._kept(turn, objects, picture))

    def view(self, turn: Turn) -> SceneView:
        """The objects under discussion."""
        return self.files.view(turn.memory.get("scenes", ()), turn.memory.get("picture"))

    def vocabulary(self, turn: Turn) -> Vocabulary:
        return self.view(turn).vocabulary

    def context(self, turn: Turn) -> Any:
        return self.view(turn)

    def picture(self, turn: Turn) -> Picture | None:
        return self.view(turn).picture

    def greeting(self, turn: Turn) -> str:
        if self.sources and not self.view(turn).objects:
            titles = [f"{each.title.lower()} ({name})" for name, each in self.sources.items()]
            return f"To begin, give me {listed(titles, 'or')}."
        return self.abilities(turn)

    @property
    def meanings(self) -> Meanings:
        return Meanings(self.reader.encoder, self.embedder)

    @property
    def untrained_tools(self) -> Sequence[Tool]:
        return list(self.toolbox.values())

    def requests(self, reading: Reading, turn: Turn) -> list[Request]:
        # "And the red one?" repeats the last request for something else.
        last, phrases = turn.previous, reading.said("item")
        if reading.act == "point" and last and last.referents and phrases:
            return [Request(tool=last.tool, arguments=last.arguments, phrases=phrases)]
        return []

    def phrases(self, text: str, turn: Turn) -> list[str]:
        """The phrases about known things, or else those that the reader marks."""
        return self._known_phrases(text, turn) or self._marked_phrases(text)[:1] or ["it"]

    def general(self, text: str, turn: Turn) -> str:
        for phrase in self._marked_phrases(text) or self._known_phrases(text, turn):
            text = text.replace(phrase, "it", 1)
        return text

    def _marked_phrases(self, text: str) -> list[str]:
        return [
            each for reading in self.reader.read(text, self.head) for each in reading.said("item")
        ]

    def _known_phrases(self, text: str, turn: Turn) -> list[str]:
        # The rest of the message is the tool's own business: "to France", "in euros".
        vocabulary = self.vocabulary(turn)
        found = [each for each in parse(text, vocabulary).phrases if not each.guessed]
        return [each.text for each in found if not each.noun or vocabulary.knows(each.noun)]

    def reference(self, phrase: str, request: Request, turn: Turn) -> Reference:
        phrase = self.meanings.reworded(phrase, self.vocabulary(turn))
        self.look_again(phrase, turn)
        view = self.view(turn)
        wanted = self.wanted(parse(phrase, view.vocabulary).phrases, request, turn)
        made = SceneReference.of(
            phrase, view.scene, turn.history, view.earlier, view.picture, wanted
        )
        return replace(made, at=pointing(phrase, turn))

    def look_again(self, phrase: str, turn: Turn, named: bool = True) -> None:
        """Add to the conversation's scene what the person points at or, if `named`, names."""
        view = self.view(turn)
        words = phrase * (named and not turn.options)
        if (words or turn.at) and view.picture:
            scene = self.resolve.looked_at_again(view.scene, view.picture, words, turn.at)
            if scene is not view.scene:
                turn.memory["scenes"][-1] = self.files.keep_scene(turn.thread, scene)

    def wanted(self, phrases: list[Phrase], request: Request, turn: Turn) -> int | None:
        """How many objects some phrases call for. None is as many as fit."""
        return total_wanted([each.wanted for each in phrases])

    def referents(self, ids: Sequence[Id], turn: Turn) -> list[Referent]:
        return self.view(turn).referents(ids)

    def question(self, options: Sequence[Referent], request: Request, turn: Turn) -> Clarification:
        # Someone who asks for the colour can't be asked for it.
        unknown = request.arguments.get("attributes", ())
        tiers = [[name for name in tier if name not in unknown] for tier in self.asks_about]
        if tiers and len(options) <= clarifying.MAX_NAMED and not all(each.box for each in options):
            tiers[0].append("name")
        elif len(options) > clarifying.MAX_NAMED:  # So many names are better in a numbered list.
            tiers = [[name for name in tier if name != "name"] for tier in tiers]
        sorts = {each.attributes.get("kind") for each in options}
        if "person" in sorts:  # Their colour is only that of some of their clothes.
            tiers = [[name for name in tier if name != "colour"] for tier in tiers]
        return clarifying.ask(options, tiers, (len(sorts) == 1 and sorts.pop()) or "one")

    def _kept(
        self, turn: Turn, objects: list[SceneObject], picture: Picture | None
    ) -> dict[str, Any]:
        if twice := [id_ for id_, n in Counter(each.id for each in objects).items() if n > 1]:
            raise UserError(f'Two things have the id "{twice[0]}": give each its own.')
        key = picture and self.files.keep_picture(turn.thread, picture)
        scene = Scene(objects=arranged(objects), size=picture and picture.size, picture=key)
        return {"scenes": [self.files.keep_scene(turn.thread, scene)], "picture": key}


def pointing(phrase: str, turn: Turn) -> Box | None:
    """The place that goes with a phrase. In "compare it with this", only "this" points."""
    words = {*plain_words(turn.message)}
    goes_back = phrase.lower() == "it" and "it" in words and words & {"this", "that"}
    return None if goes_back and turn.in_focus else turn.at
