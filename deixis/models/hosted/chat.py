"""The model protocol on top of a LangChain chat model."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from threading import RLock
from typing import Any, ClassVar, Literal, TypeVar

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables.config import ContextThreadPoolExecutor
from pydantic import Field, field_validator

from deixis.core.choice import Scores
from deixis.core.errors import Failure, NoAnswer, SetupError
from deixis.core.fingerprint import fingerprint
from deixis.core.workers import worker_count
from deixis.models.base import Ability, Model, Prompt, Reply
from deixis.models.hosted import letters
from deixis.models.hosted.connection import Connection, Extra, Outage
from deixis.models.hosted.limits import Limits
from deixis.models.hosted.messages import as_messages, cut_off

T = TypeVar("T")
R = TypeVar("R")

LOGPROBS = Extra("logprobs", {"logprobs": True, "top_logprobs": 20})
VERDICT_TOKENS = 256
"""Room for 26 ratings, or for a letter and the explanation that some models can't hold back."""
TURN_TOKENS = 1024

_SECRET = re.compile(r"api.?key|secret|password|authorization|(auth|access).?token", re.IGNORECASE)
_connecting = RLock()
_limits_of_this_worker: dict[str, Limits] = {}


class ChatModel(Model):
    """A subclass makes the chat model, and says which parameters its provider takes."""

    incidental: ClassVar[frozenset[str]] = frozenset(
        {"concurrency", "requests_per_minute", "token_budget", "retries", "retry_wait"}
    )

    revision: str | None = None
    """Your own name for the weights that answer, so that evaluations may keep their results."""
    scoring: Literal["auto", "token_probabilities", "ratings", "votes"] = "auto"
    """Where options' probabilities come from. `auto` takes the first of the three that works."""
    votes: int = Field(default=5, ge=1, le=100)
    """How many replies are sampled when scoring by votes."""
    tool_calls: bool = True
    """Whether an assistant may have this model call its tools."""
    longest_side: int = Field(default=1568, ge=32, le=2000)
    """Pictures are scaled down to this many pixels a side."""
    options: dict[str, Any] = {}
    """Further arguments for the LangChain class, such as `reasoning_effort`."""
    concurrency: int = Field(default=8, ge=1, le=512)
    """The most requests in flight at once."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    """Requests, retries included, are spaced evenly to stay under this."""
    token_budget: int | None = Field(default=None, ge=0)
    """Once this many tokens are spent, in and out together, the run stops. It can be resumed."""
    retries: int = Field(default=5, ge=0, le=100)
    """Further attempts after a timeout, a broken reply, a 429 or a 5xx."""
    retry_wait: float = Field(default=0.5, ge=0, le=30)
    """Seconds before the first retry. It doubles each time; a longer Retry-After prevails."""
    fallbacks: list[Model] = []
    """Models to ask in turn when this one gives no answer."""
    fall_back_on: list[Failure] = ["failed"]
    """The statuses that send an input to the fallbacks."""

    @field_validator("options")
    @classmethod
    def _holds_no_key(cls, options: dict[str, Any]) -> dict[str, Any]:
        for name, value in options.items():
            if _SECRET.search(name):
                raise ValueError(f"{name} would end up in reports: keys come from the environment")
            if isinstance(value, dict):
                cls._holds_no_key(value)
        return options

    @abstractmethod
    def connect(self) -> BaseChatModel:
        """Make the chat model. Called once, on first use."""

    def identity(self) -> dict[str, Any]:
        return {k: v for k, v in super().identity().items() if (k, v) != ("revision", None)}

    @property
    def repeatable(self) -> bool:
        return bool(self.revision)

    @property
    def key_name(self) -> str:
        return "its key"

    def length(self, max_tokens: int) -> dict[str, Any]:
        """The parameters that leave room for a reply this long."""
        return {}

    def also_length(self, max_tokens: int) -> list[Extra]:
        """The same under another name, for a server that may know only that one."""
        return []

    def sampling(self, temperature: float, seed: int) -> list[Extra]:
        return []

    def structure(self, schema: dict[str, Any]) -> list[Extra]:
        """The parameters that hold a reply to a JSON Schema."""
        return []

    @property
    def abilities(self) -> frozenset[Ability]:
        able: set[Ability] = {"several_pictures"}
        if self.tool_calls:
            able.add("tool_calls")
        if self.scoring == "token_probabilities":
            able.add("token_probabilities")
        return frozenset(able)

    @property
    def connection(self) -> Connection:
        with _connecting:
            return self._connection

    @cached_property
    def _connection(self) -> Connection:
        workers = worker_count()
        limits = Limits(
            self.title, self.concurrency, self.requests_per_minute, self.token_budget, workers or 1
        )
        if workers:
            # A worker is sent a new copy of the plugin for each part of a run.
            limits = _limits_of_this_worker.setdefault(fingerprint(self.spec()), limits)
        return Connection(
            self.title, self.connect(), limits, self.key_name, self.retries, self.retry_wait
        )

    def generate(
        self,
        prompts: Sequence[Prompt],
        max_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
    ) -> list[Reply]:
        def write(at: int) -> Reply:
            # Equal prompts in one batch are meant to give different samples.
            settings = (max_tokens, temperature, seed + at if temperature else seed)

            def by(model: Model) -> Reply:
                if model is self:
                    return self._write(prompts[at], *settings)
                reply = model.generate([prompts[at]], *settings)[0]
                if reply.failure:
                    raise NoAnswer(reply.failure, reply.text)
                return reply

            try:
                return self._first_to_answer(by, self.fallbacks)
            except NoAnswer as failure:
                return Reply(failure.detail, failure.status)

        return self._each(write, range(len(prompts)))

    def score_letters(self, prompts: Sequence[Prompt], count: int) -> list[Scores]:
        def score(prompt: Prompt) -> Scores:
            def by(model: Model) -> Scores:
                if model is self:
                    return self._score(prompt, count)
                scores = model.score_letters([prompt], count)[0]
                return replace(scores, basis=f"{scores.basis} from the fallback {model.title}")

            return self._first_to_answer(by, self.fallbacks)

        return self._each(score, prompts)

    def converse(
        self, messages: list[BaseMessage], tools: Sequence[Any] = (), **binding: Any
    ) -> AIMessage:
        """One turn of a tool-calling conversation. Raises `NoAnswer` if there is no usable one."""

        def by(model: Model) -> AIMessage:
            if model is not self and isinstance(model, ChatModel):
                return model.converse(messages, tools, **binding)
            connection = self.connection
            bound = connection.chat_model.bind_tools(tools, **binding) if tools else None
            reply = self._ask(messages, TURN_TOKENS, through=bound)
            if cut_off(reply) or reply.invalid_tool_calls or not (reply.text or reply.tool_calls):
                raise self._unreadable(reply, "a reply or a tool call")
            return reply

        able = [m for m in self.fallbacks if isinstance(m, ChatModel) and m.tool_calls]
        return self._first_to_answer(by, able)

    def _ask(
        self,
        messages: list[BaseMessage],
        tokens: int,
        extras: Sequence[Extra] = (),
        through: Any = None,
    ) -> AIMessage:
        """A reply without its reasoning. A model that is cut off in that gets room from then on."""
        connection, room = self.connection, self.length(tokens)
        reply = connection.ask(messages, room, [*extras, *self.also_length(tokens)], through)
        if (text := letters.without_reasoning(reply.text)) != reply.text:
            metadata = {**reply.response_metadata, "raw": reply.text}
            reply = reply.model_copy(update={"content": text, "response_metadata": metadata})
        connection.reasons |= cut_off(reply) and not (text.strip() or reply.invalid_tool_calls)
        more_room = cut_off(reply) and self.length(tokens) != room
        return self._ask(messages, tokens, extras, through) if more_room else reply

    def _write(self, prompt: Prompt, max_tokens: int, temperature: float, seed: int) -> Reply:
        # Hosted models don't let a caller begin their reply.
        lead = prompt.lead.strip()
        request = f"Begin your reply with: {lead}" if lead else ""
        messages = as_messages(prompt, self.longest_side, request)
        reply = self._ask(messages, max_tokens + len(lead), self.sampling(temperature, seed))
        if not reply.text.strip():
            raise self._unreadable(reply, "text")
        text = reply.text.strip().removeprefix(lead).strip()
        return Reply(text, cut_off=cut_off(reply), raw=_raw(reply))

    def _score(self, prompt: Prompt, count: int) -> Scores:
        heard: list[tuple[str, str]] = []

        def ask(request: str, *extras: Extra) -> AIMessage:
            messages = as_messages(prompt, self.longest_side, request)
            reply = self._ask(messages, VERDICT_TOKENS, extras)
            heard.append((request, _raw(reply)))
            return reply

        def scores(weights: letters.Weights | None, basis: str, reply: AIMessage) -> Scores:
            if weights is None:
                raise self._unreadable(reply, "ratings" if basis == "ratings" else "one letter")
            request = heard[-1][0]
            said = "\n\n".join(sorted(text for asked, text in heard if asked == request))
            return Scores(weights / weights.sum(), basis, request=request, reply=said)

        letter, unsupported = letters.letter_request(count), self.connection.unsupported
        question = "\n".join(each.text for each in prompt.messages if each.role == "user")
        if "token_probabilities" in self.abilities and LOGPROBS.words not in unsupported:
            reply = ask(letter, LOGPROBS, *self.sampling(0, 0))
            tokens = (reply.response_metadata.get("logprobs") or {}).get("content") or []
            if cut_off(reply) or not reply.text:
                raise self._unreadable(reply, "one letter")
            if (named := letters.by_letter(reply.text, question)) != reply.text:
                return scores(letters.from_votes([named], count), "votes", reply)
            if tokens and all(token.get("top_logprobs") for token in tokens):
                weights = letters.from_token_probabilities(reply.text, tokens, count)
                return scores(weights, "token_probabilities", reply)
            unsupported.add(LOGPROBS.words)
        if self.scoring == "token_probabilities":
            raise SetupError(f"{self.title} gives no token probabilities: set scoring to auto.")
        if self.scoring != "votes":
            schema = self.structure(letters.ratings_schema(count))
            reply = ask(letters.ratings_request(count), *schema, *self.sampling(0, 0))
            weights = None if cut_off(reply) else letters.from_ratings(reply.text, count)
            # A small model writes prose whatever it is asked, and can only be polled.
            polled = self.scoring == "auto" and reply.text and "{" not in reply.text
            if not polled:
                return scores(weights, "ratings", reply)
        replies = self._each(lambda seed: ask(letter, *self.sampling(1, seed)), range(self.votes))
        texts = ["" if cut_off(e) else letters.by_letter(e.text, question) for e in replies]
        worst = min(
            replies, key=lambda r: not cut_off(r) and bool(letters.find_letter(r.text, count))
        )
        return scores(letters.from_votes(texts, count), "votes", worst)

    def _unreadable(self, reply: AIMessage, wanted: str) -> NoAnswer:
        said = f': "{self.connection.quote(reply.text)}"' if reply.text.strip() else ""
        failure = NoAnswer(
            "unparsable",
            f"The reply of {self.title} was cut off."
            if cut_off(reply)
            else f"{self.title} did not give {wanted}{said}.",
        )
        failure.reply = _raw(reply)
        return failure

    def _first_to_answer(self, by: Callable[[Model], R], fallbacks: Sequence[Model]) -> R:
        *earlier, last = [self, *fallbacks]
        for model in earlier:
            try:
                return by(model)
            except (NoAnswer, Outage) as failure:
                if getattr(failure, "status", "failed") not in self.fall_back_on:
                    raise
        return by(last)

    def _each(self, call: Callable[[T], R], items: Sequence[T]) -> list[R]:
        if len(items) == 1 or self.concurrency == 1:
            return [call(item) for item in items]
        with ContextThreadPoolExecutor(self.concurrency) as pool:
            return list(pool.map(call, items))


def _raw(reply: AIMessage) -> str:
    return str(reply.response_metadata.get("raw", reply.text))
