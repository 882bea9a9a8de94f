"""The base of an assistant whose messages a trained reader splits into requests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import ClassVar

from deixis.agents.base import NO, YES, Agent
from deixis.core.errors import SetupError, UserError
from deixis.graphs.turn import Request, Turn
from deixis.language.readings import Reading
from deixis.tools.selecting import selected
from deixis.tools.tool import Tool

SMALL_TALK = {
    "hello": "Hello! How can I help?",
    "thanks": "You're welcome.",
    "bye": "Goodbye!",
    "yes": "All right. Anything else?",
    "no": "All right. Anything else?",
    "remark": "All right. Anything else?",
}
"""The acts that ask for nothing, and are answered only where the message holds nothing else."""
FAMILIAR = 0.9
"""The probability from which words are taken to be of a kind that the reader was trained on."""


class ReadingAgent(Agent):
    head: ClassVar[str] = "shopping"
    """Whose shipped head reads the messages."""
    pointing: ClassVar[str] = "item"
    """The role of the phrases that name things."""

    def requests(self, reading: Reading, turn: Turn) -> list[Request]:
        """What one reading asks of the tools that the head was trained for."""
        return []

    def amended(self, reading: Reading, turn: Turn) -> Request | None:
        """The request that waits on a question, if a reading answers it."""
        waiting, asked = turn.previous, turn.question
        assert waiting and asked
        if asked.about != "referent" or reading.act not in ("point", "remark", "other"):
            return None
        if reading.flagged("all", "any") and not reading.said(self.pointing):
            waiting.settle(asked.options if "all" in reading.flags else asked.options[:1])
            return waiting
        return waiting.answered_by(reading.joined(self.pointing) or reading.text, asked.options)

    def possible(self, request: Request, turn: Turn) -> bool:
        """Whether a request could be carried out as things stand."""
        return True

    def situation(self, turn: Turn) -> str:
        """The head's label for what the assistant has just done."""
        about = turn.question.about if turn.question else ""
        return {"referent": "which", "reading": "confirm"}.get(about, "")

    def readings(self, turn: Turn) -> list[Reading]:
        return self.reader.read(turn.message, self.head, self.situation(turn))

    @property
    def untrained_tools(self) -> Sequence[Tool]:
        """Those that are chosen by their docstrings and examples."""
        return self.tools

    def read(self, turn: Turn) -> list[Request]:
        return self.understand(turn)

    def understand(self, turn: Turn) -> list[Request]:
        try:
            readings = self.readings(turn)
        except SetupError:
            raise
        except UserError as error:
            return [Request(says=str(error))]
        # A trigger of several words may straddle two readings.
        triggers = filter(None, (tool.triggered(turn.message) for tool in self.untrained_tools))
        if any(all(found[0] not in each.text for each in readings) for found in triggers):
            readings = [Reading(turn.message, "other")]
        if requests := self._business(readings, turn):
            served = " ".join(each.message for each in requests)
            foreign = (e.text for e in readings if e.act == "other" and e.text.split()[2:])
            return requests + [
                Request(says=f'I can\'t help with "{text}".', unanswered=True)
                for text in foreign
                if text not in served
            ]
        return [self.small_talk(readings[-1], turn)] if readings[-1].act != "other" else []

    def small_talk(self, reading: Reading, turn: Turn) -> Request:
        says = SMALL_TALK.get(reading.act)
        return Request(says=says) if says else self.cannot(turn)

    def hear_freely(self, turn: Turn) -> list[Request]:
        assert turn.previous and turn.question
        try:
            readings = [each for each in self.readings(turn) if each.act not in ("hello", "thanks")]
        except SetupError:
            raise
        except UserError:
            return []
        free = replace(turn, question=None, options=(), previous=None)
        for at, reading in enumerate(readings):
            if self._untrained(reading, turn):
                break
            if answer := self.amended(reading, turn):
                # "My sister hates red" names an option, but may not be choosing it.
                aside = reading.act in ("remark", "other") and len(reading.text.split()) > 2
                answer.unsure |= aside and self.is_change(answer)
                return [answer, *self._business(readings[at + 1 :], replace(free, previous=answer))]
            if reading.act not in SMALL_TALK:
                break
        first, further = next(iter(readings), None), self._business(readings[1:], free)
        if first and first.act == NO:
            return [
                self.answered(
                    NO, replace(turn, previous=turn.previous.but(rival=None)) if further else turn
                ),
                *further,
            ]
        if first and first.act == YES and turn.question.about == "reading":
            return [self.answered(YES, turn), *further]
        if further or (first and first.act != YES):
            return []
        # "OK" is no answer to "the red one or the grey one?", which is asked again.
        again = turn.question.about == "referent"
        return [turn.previous.answered_by("", turn.options) if again else turn.previous]

    def _business(self, readings: Sequence[Reading], turn: Turn) -> list[Request]:
        found: list[Request] = []
        for group in _groups(readings):
            whole = replace(group[0], text=" ".join(each.text.strip() for each in group))
            if requests := self._untrained(whole, turn):
                found += [each.but(message=whole.text) for each in requests]
                continue
            for reading in group:
                last = next((each for each in reversed(found) if each.tool), turn.previous)
                requests = self._trained(reading, replace(turn, previous=last))
                found += [each.but(message=each.message or reading.text) for each in requests]
        return found

    def _trained(self, reading: Reading, turn: Turn) -> list[Request]:
        if reading.act == "help":
            return [Request(says=self.abilities(turn))]
        options = {
            act: self._requests(replace(reading, act=act), turn)
            for act in (reading.act, *reading.rivals)
        }
        # What can't be done, such as changing an item that isn't in the cart, is no rival.
        possible = {
            act: each for act, each in options.items() if not each or self.possible(each[0], turn)
        }
        possible = possible or {reading.act: options[reading.act]}
        tools = {act: each[0].tool if each else "" for act, each in possible.items()}
        change = next(
            (act for act, each in possible.items() if each and self.is_change(each[0])), None
        )
        # Small talk that only might be an order, for nothing that it names, is small talk.
        idle = reading.act in SMALL_TALK and not reading.spans
        if change is None or (idle and change != reading.act):
            # Of two look-ups, the likelier one answers sooner than a question could.
            return next(
                (each for each in possible.values() if each and not self.is_change(each[0])), []
            )
        agreeing = sum(reading.odds.get(act, 1) for act in possible if tools[act] == tools[change])
        ruled_out = sum(reading.odds.get(act, 0) for act in options if act not in possible)
        others = [possible[act] for act in possible if tools[act] != tools[change]]
        if not others and agreeing >= reading.sure_from * (1 - ruled_out):
            return possible[change]
        rival = next((each[0] for each in others if each and each[0].tool), None)
        return [each.but(unsure=True, rival=rival) for each in possible[change]]

    def _requests(self, reading: Reading, turn: Turn) -> list[Request]:
        try:
            return self.requests(reading, turn)
        except SetupError:
            raise
        except UserError as error:
            return [Request(says=str(error))]

    def _untrained(self, reading: Reading, turn: Turn) -> list[Request]:
        tools = self.untrained_tools
        if not tools:
            return []
        own = (self.toolbox.get(each.tool) for each in self._requests(reading, turn))
        others = [text for tool in own if tool and tool not in tools for text in tool.examples]
        if reading.act in SMALL_TALK and reading.act != "remark":
            others.append(reading.text)
        chosen = selected(
            reading.text, tools, self.reader, others, partial(self.general, turn=turn)
        )
        requests = [self.request_for(each, reading.text, turn) for each in chosen]
        return [requests[0].but(unsure=True, rival=requests[1])] if requests[1:] else requests

    def general(self, text: str, turn: Turn) -> str:
        """Some words with "it" for each thing that they name."""
        return text


def _groups(readings: Sequence[Reading]) -> list[list[Reading]]:
    """Neighbours that the reader doubts go together: they may be one request for a new tool."""
    groups: list[list[Reading]] = []
    for doubtful, run in groupby(readings, lambda each: each.odds.get(each.act, 1) < FAMILIAR):
        together = list(run)
        groups += [together] if doubtful else [[each] for each in together]
    return groups
