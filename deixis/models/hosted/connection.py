"""Getting one reply from a chat model, through retries and within limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable
from pydantic import SecretStr
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential_jitter,
)

from deixis.core.errors import DeixisError, NoAnswer, RunError
from deixis.models.hosted.failures import Fault, brief, redacted
from deixis.models.hosted.limits import Limits
from deixis.models.hosted.messages import refusal

LONGEST_WAIT = 120
"""Seconds. A provider that asks for longer is out of service as far as this run goes."""
OUTAGE = 50
"""This many calls in a row that fail despite retries end a run."""


class Outage(RunError):
    """The model is out of service. A fallback may take over."""


class Extra(NamedTuple):
    """Parameters that a model may not take. They are left out once it has rejected them."""

    words: str
    """A pattern that matches their name in an error."""
    parameters: Mapping[str, Any]


@dataclass
class Connection:
    title: str
    chat_model: BaseChatModel
    limits: Limits
    key_name: str
    retries: int
    retry_wait: float
    unsupported: set[str] = field(default_factory=set)
    """The `words` of each extra that the model has turned down."""
    failures_in_a_row: int = 0
    reasons: bool = False
    """Whether the model has been seen to spend a whole reply on reasoning."""

    def ask(
        self,
        messages: list[BaseMessage],
        parameters: Mapping[str, Any],
        extras: Sequence[Extra] = (),
        through: Runnable[Any, AIMessage] | None = None,
    ) -> AIMessage:
        """Return a reply or raise a `DeixisError`. `through` is the model with tools bound."""
        extras = [extra for extra in extras if extra.words not in self.unsupported]
        optional = {name: value for extra in extras for name, value in extra.parameters.items()}
        if bodies := [e.parameters["extra_body"] for e in extras if "extra_body" in e.parameters]:
            optional["extra_body"] = {name: body[name] for body in bodies for name in body}
        reply = self._persist(through or self.chat_model, messages, {**parameters, **optional})
        if isinstance(reply, Fault):
            if rejected := next((extra for extra in extras if reply.rejects(extra.words)), None):
                others = [extra for extra in extras if extra is not rejected]
                # An error may quote the whole request, so only success shows what was at fault.
                answer = self.ask(messages, parameters, others, through)
                self.unsupported.add(rejected.words)
                return answer
            raise self._give_up(reply)
        self.failures_in_a_row = 0
        if reason := refusal(reply):
            raise NoAnswer("refused", f"{self.title} refused ({self.quote(reason)}).")
        return reply

    def quote(self, text: str) -> str:
        return brief(redacted(text, self._secrets()))

    def _persist(
        self, target: Runnable[Any, AIMessage], messages: list[BaseMessage], parameters: Any
    ) -> AIMessage | Fault:
        backoff = wait_exponential_jitter(self.retry_wait, 30, jitter=self.retry_wait)

        def wait(state: RetryCallState) -> float:
            fault = state.outcome.exception() if state.outcome else None
            return max(backoff(state), fault.retry_after if isinstance(fault, Fault) else 0)

        def worth_repeating(error: BaseException) -> bool:
            return (
                isinstance(error, Fault) and error.transient and error.retry_after <= LONGEST_WAIT
            )

        # During an outage one attempt shows whether it is over, and a fallback is not kept waiting.
        attempts = 1 if self.failures_in_a_row >= OUTAGE else 1 + self.retries
        retrying = Retrying(
            stop=stop_after_attempt(attempts),
            wait=wait,
            retry=retry_if_exception(worth_repeating),
            reraise=True,
        )
        try:
            return retrying(self._attempt, target, messages, parameters)
        except Fault as fault:
            return fault

    def _attempt(
        self, target: Runnable[Any, AIMessage], messages: list[BaseMessage], parameters: Any
    ) -> AIMessage:
        with self.limits.turn():
            try:
                # The tag keeps ratings and votes out of a graph's stream of messages.
                reply = target.invoke(messages, {"tags": ["nostream"]}, **parameters)
            except Exception as error:
                fault = Fault.of(error, self._secrets())
            else:
                self.limits.count(messages, reply)
                return reply
        raise fault

    def _give_up(self, fault: Fault) -> DeixisError:
        verdict = fault.verdict(self.title, self.key_name)
        if not (isinstance(verdict, NoAnswer) and fault.transient):
            return verdict
        self.failures_in_a_row += 1
        if fault.retry_after > LONGEST_WAIT:
            wait = f"{fault.retry_after:,.0f} seconds"
            return Outage(f"{self.title} asks for a wait of {wait}: run again after that.")
        if self.failures_in_a_row >= OUTAGE:
            return Outage(
                f"{self.title} failed {OUTAGE} calls in a row ({fault.summary}): run again when "
                "it is back."
            )
        return verdict

    def _secrets(self) -> list[str]:
        values = vars(self.chat_model).values()
        return [value.get_secret_value() for value in values if isinstance(value, SecretStr)]
