"""OpenAI and servers that speak its protocol, Anthropic and Gemini."""

import os
import re
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from pydantic import Field, ValidationError, field_validator, model_validator

from deixis.core.errors import SetupError, require, suggest
from deixis.models.base import Ability
from deixis.models.hosted.chat import ChatModel
from deixis.models.hosted.connection import Extra

THINKING_TOKENS = 8192
_FOR_RESPONSES = (
    *("use_responses_api", "reasoning", "include", "truncation"),
    *("context_management", "use_previous_response_id"),
)
"""The options with which LangChain takes OpenAI's Responses API."""
_DATED = re.compile(r"-\d{4}-?\d\d-?\d\d$")
_STRUCTURE = r"response_?format|json_?schema|output_(config|format)|output format|JSON mode"


class Provider(ChatModel):
    """A chat model that is made from a name, with the SDK's own retries off."""

    incidental: ClassVar[frozenset[str]] = ChatModel.incidental | {"timeout", "key_variable"}
    provider: ClassVar[str]
    """The plugin's name, and that of the extra which installs it."""
    integration: ClassVar[tuple[str, str]]
    """LangChain's module and class."""
    key_variables: ClassVar[tuple[str, ...]]
    url_variables: ClassVar[tuple[str, ...]]
    length_parameter: ClassVar[str] = "max_tokens"

    name: str = Field(min_length=1)
    """The provider's name for the model."""
    base_url: str | None = Field(default=None, validate_default=True)
    """Another server to send requests to. By default, what the SDK's own variable names."""
    key_variable: str | None = None
    """The environment variable that holds the key, if not the provider's usual one."""
    timeout: float = Field(default=120, gt=0, le=3600)
    """Seconds to wait for a reply before trying again."""
    thinking_tokens: int | None = Field(default=None, ge=0)
    """Room added to every reply for hidden reasoning. By default 8192 if the model may reason."""

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str | None) -> str | None:
        url = url or next(filter(None, map(os.environ.get, cls.url_variables)), None)
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("write it like http://localhost:8000/v1")
        if "@" in parts.netloc or parts.query:
            raise ValueError("leave out the password or query: keys come from the environment")
        return parts.geturl().rstrip("/")

    @field_validator("key_variable")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
            raise ValueError("give the variable's name, such as GROQ_API_KEY, and not the key")
        return name

    @model_validator(mode="after")
    def _can_be_scored_that_way(self) -> Self:
        if self.scoring == "token_probabilities" and self.provider != "openai":
            raise ValueError(f"{self.title} gives no token probabilities: set scoring to auto")
        return self

    @property
    def repeatable(self) -> bool:
        """A maker's dated name stands for one set of weights. Any other can be moved."""
        return super().repeatable or bool(not self.base_url and _DATED.search(self.name))

    @property
    def key_name(self) -> str:
        names = [self.key_variable] if self.key_variable else self.key_variables
        return next((name for name in names if os.environ.get(name)), names[0])

    def key(self) -> str:
        key = os.environ.get(self.key_name, "").strip()
        if not key:
            raise SetupError(f"{self.title} needs a key: set {self.key_name} in the environment.")
        if not re.fullmatch(r"[!-~]+", key):
            raise SetupError(f"{self.key_name} holds a character that no key has: copy it again.")
        return key

    def connect(self) -> BaseChatModel:
        key = self.key()
        module, name = self.integration
        integration = getattr(require(module, self.provider), name)
        ours = {"model": self.name, "api_key": key, "timeout": self.timeout, "max_retries": 0}
        ours |= {"base_url": self.base_url, "disable_streaming": True}
        fields = integration.model_fields
        known = {*fields, *(field.alias for field in fields.values() if field.alias)}
        for option in self.options:
            if option in ours:
                raise SetupError(f"{self.title}: options.{option} is set by deixis: remove it.")
            # LangChain would pass an unknown one on to the SDK, and every request would fail.
            if option not in known:
                hint = suggest(option, known)
                raise SetupError(f"{self.title}: {name} has no option {option}. {hint}")
        try:
            made: BaseChatModel = integration(**self.options, **ours)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(["options", *map(str, first["loc"][:1])])
            raise SetupError(f"{self.title}: {place}: {first['msg'].rstrip('.')}.") from None
        return made

    def length(self, max_tokens: int) -> dict[str, Any]:
        if any(re.fullmatch(r"max_\w*tokens", name) for name in self.options):
            return {}
        return {self.length_parameter: max_tokens + self._room_to_think()}

    def sampling(self, temperature: float, seed: int) -> list[Extra]:
        profile = self.connection.chat_model.profile or {}
        wanted = {"temperature": temperature} if profile.get("temperature", True) else {}
        wanted["seed"] = seed % 2**31
        return [Extra(name, {name: wanted[name]}) for name in wanted if name not in self.options]

    def _room_to_think(self) -> int:
        if self.thinking_tokens is not None:
            return self.thinking_tokens
        # A maker's model that LangChain doesn't know is a new one, and new ones reason.
        profile = self.connection.chat_model.profile or {}
        may = self.connection.reasons or profile.get("reasoning_output", not self.base_url)
        return THINKING_TOKENS if may else 0


class OpenAI(Provider):
    """An OpenAI model or, with `base_url`, any server that speaks its protocol."""

    provider = "openai"
    integration = ("langchain_openai", "ChatOpenAI")
    key_variables = ("OPENAI_API_KEY",)
    url_variables = ("OPENAI_BASE_URL", "OPENAI_API_BASE")

    @property
    def abilities(self) -> frozenset[Ability]:
        if self.scoring == "auto" and not self._fixed_sampling:
            return super().abilities | {"token_probabilities"}
        return super().abilities

    @property
    def _fixed_sampling(self) -> bool:
        """Reasoning models and the Responses API take no seed or log-probabilities."""
        responses = any(map(self.options.get, _FOR_RESPONSES)) or "codex" in self.name
        responses |= self.options.get("output_version") == "responses/v1"
        return bool(responses or re.match(r"o\d|gpt-[5-9]", self.name))

    def also_length(self, max_tokens: int) -> list[Extra]:
        # LangChain renames it to max_completion_tokens, which Ollama ignores.
        own_server = self.base_url and not self.connection.chat_model.profile
        if not (own_server and (room := self.length(max_tokens))) or self._fixed_sampling:
            return []
        return [Extra(r"\bmax_tokens", {"extra_body": self.options.get("extra_body", {}) | room})]

    def key(self) -> str:
        # A server of one's own seldom wants a key, but the SDK always does.
        keyless = self.base_url and not self.key_variable and not os.environ.get(self.key_name)
        return "none" if keyless else super().key()

    def sampling(self, temperature: float, seed: int) -> list[Extra]:
        return [] if self._fixed_sampling else super().sampling(temperature, seed)

    def structure(self, schema: dict[str, Any]) -> list[Extra]:
        form = {"name": schema["title"], "strict": True, "schema": schema}
        wanted = {"response_format": {"type": "json_schema", "json_schema": form}}
        # Passed as a parameter, it makes the SDK raise for a cut-off reply and drop its usage.
        if self.connection.chat_model._use_responses_api({}):  # type: ignore[attr-defined]
            return [Extra(_STRUCTURE, wanted)]
        return [Extra(_STRUCTURE, {"extra_body": self.options.get("extra_body", {}) | wanted})]


class Anthropic(Provider):
    """A Claude model."""

    provider = "anthropic"
    integration = ("langchain_anthropic", "ChatAnthropic")
    key_variables = ("ANTHROPIC_API_KEY",)
    url_variables = ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL")

    def sampling(self, temperature: float, seed: int) -> list[Extra]:
        return []  # The SDK takes neither.

    def structure(self, schema: dict[str, Any]) -> list[Extra]:
        form = {"type": "json_schema", "schema": schema}
        return [Extra(_STRUCTURE, {"output_config": {"format": form}})]


class Google(Provider):
    """A Gemini model, through the google-genai SDK."""

    provider = "google"
    integration = ("langchain_google_genai", "ChatGoogleGenerativeAI")
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    url_variables = ("GOOGLE_GEMINI_BASE_URL",)
    length_parameter = "max_output_tokens"

    def sampling(self, temperature: float, seed: int) -> list[Extra]:
        # From Gemini 3 on, Google advises against changing the temperature, or ignores it.
        extras = super().sampling(temperature, seed)
        older = self.name.startswith("gemini-2")
        return [extra for extra in extras if older or extra.words != "temperature"]

    def structure(self, schema: dict[str, Any]) -> list[Extra]:
        form = {"response_mime_type": "application/json", "response_json_schema": schema}
        return [Extra(_STRUCTURE, form)]
