"""A deixis model as a LangChain chat model, for a tool-calling agent."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import InstanceOf

from deixis.models.base import Model
from deixis.models.hosted.chat import ChatModel


def chat_model_of(model: Model) -> BaseChatModel | None:
    """A chat model that keeps `model`'s retries, limits and fallbacks. None if it calls no tools.

    `invoke` raises `NoAnswer` for a refusal, a failed call, a cut-off reply or a broken tool call.
    """
    if isinstance(model, ChatModel) and "tool_calls" in model.abilities:
        return GuardedChatModel(model=model)
    return None


class GuardedChatModel(BaseChatModel):
    model: InstanceOf[ChatModel]

    @property
    def _llm_type(self) -> str:
        return "deixis"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return self.model.spec()

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[Any, AIMessage]:
        choice = {"tool_choice": tool_choice} if tool_choice else {}
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **choice, **kwargs)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        reply = self.model.converse(messages, **kwargs)
        return ChatResult(generations=[ChatGeneration(message=reply)])
