"""What the scorers of a question's options have in common."""

from collections.abc import Callable
from typing import ClassVar

from deixis.core import registry
from deixis.core.choice import Choice
from deixis.core.plugin import part
from deixis.core.question import MARKER, Question
from deixis.models.base import Message, Model, Prompt
from deixis.tools.scoring import Scorer


class OptionScorer(Scorer[Question]):
    takes: ClassVar[type[Choice]] = Question

    model: Model = part(Model, "local")

    def source(self, question: Question, variant: str = "") -> str:
        """The name of this way of scoring, under which a fitted threshold is filed."""
        shots = f"{len(question.examples)}-shot" if question.examples else ""
        words = [registry.name_of(type(self)), variant, shots, "on", self.model.title]
        return " ".join(filter(None, words))


def statement(question: Question) -> str:
    """The question with its context and hint, but not its options."""
    hint = question.hint and f"Hint: {question.hint}"
    return "\n".join(filter(None, [question.context, f"Question: {question.text}", hint]))


def with_examples(
    question: Question, asked: str, solved: Callable[[Question, int], tuple[str, str]], lead: str
) -> Prompt:
    """A prompt in which each example is an earlier turn, put as `solved` puts it."""
    messages = []
    for example in question.examples:
        request, reply = solved(example.question, example.answer)
        messages.append(_turn(example.question, request))
        messages.append(Message("assistant", f"{lead} {reply}"))
    return Prompt((*messages, _turn(question, asked)), lead)


def _turn(question: Question, text: str) -> Message:
    """Each picture stands after the first marker that names it. Those with none come first."""
    places = {n: 0 for n in range(1, len(question.pictures) + 1) if n not in question.placed}
    for marker in MARKER.finditer(text):
        if int(marker[1]) in question.placed:
            places.setdefault(int(marker[1]), marker.end())
    pictures = tuple(question.pictures[number - 1] for number in places)
    return Message("user", text, pictures, tuple(places.values()) if question.placed else ())
