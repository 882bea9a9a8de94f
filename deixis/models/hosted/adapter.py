"""Any LangChain chat model as a deixis model."""

from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from pydantic import Field, InstanceOf, model_validator

from deixis.core.errors import SetupError, first_line, require
from deixis.models.base import Ability
from deixis.models.hosted.chat import ChatModel


class LangChainModel(ChatModel):
    """Any LangChain chat model. Its own temperature, length, timeout and retries apply."""

    chat_model: InstanceOf[BaseChatModel] | None = Field(default=None, repr=False)
    """The object, when the config is given in Python."""
    name: str = ""
    """In place of an object, what LangChain's `init_chat_model` takes, such as `ollama:llava`."""
    retries: int = Field(default=0, ge=0, le=100)
    """Further attempts, on top of those that the chat model makes itself."""

    @model_validator(mode="after")
    def _is_given_one_way(self) -> Self:
        if (self.chat_model is None) == (not self.name):
            raise ValueError("give either a name, such as langchain:ollama:llava, or a chat_model")
        if self.options and not self.name:
            raise ValueError("options are for a model given by name: set them on the object")
        return self

    @property
    def title(self) -> str:
        return f"langchain:{self.name or type(self.chat_model).__name__}"

    @property
    def abilities(self) -> frozenset[Ability]:
        able = super().abilities
        if self.chat_model and (
            type(self.chat_model).bind_tools is BaseChatModel.bind_tools
            or (self.chat_model.profile or {}).get("tool_calling") is False
        ):
            return able - {"tool_calls"}
        return able

    def connect(self) -> BaseChatModel:
        if self.chat_model:
            return self.chat_model
        chat_models = require("langchain.chat_models", "langchain")
        try:
            made: BaseChatModel = chat_models.init_chat_model(self.name, **self.options)
        except Exception as error:
            raise SetupError(f"LangChain cannot make {self.name} ({first_line(error)}).") from None
        return made

    def spec(self) -> dict[str, Any]:
        # The object itself may hold a key, in a header say.
        return {**super().spec(), "chat_model": self.chat_model and f"<{self.title}>"}

    def identity(self) -> dict[str, Any]:
        # Its clients differ from run to run. Its plain fields and LangChain's own cache key don't.
        if not self.chat_model:
            return super().identity()
        plain = {k: v for k, v in self.chat_model if isinstance(v, str | int | float | list)}
        settings = [self.title, plain, self.chat_model.asdict()]
        return {**super().identity(), "chat_model": settings}
