"""From a prompt to LangChain's messages, and from its reply to ours."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from deixis.core.errors import UserError
from deixis.core.picture import Picture
from deixis.models.base import Prompt

MAX_PICTURES = 100
"""Anthropic's limit for one request, the lowest of the three."""
MAX_PICTURE_BYTES = 5_000_000
MAX_TOTAL_BYTES = 18_000_000
"""In base64. Gemini takes 20 MB a request, the lowest of the three."""

_JPEG = "data:image/jpeg;base64,"
_KINDS = {"system": SystemMessage, "user": HumanMessage, "assistant": AIMessage}


def as_messages(prompt: Prompt, longest_side: int, instruction: str = "") -> list[BaseMessage]:
    """The prompt's messages, with `instruction` after the text of the last."""
    encoded = iter(fitted(prompt.pictures, longest_side))
    messages: list[BaseMessage] = []
    for at, message in enumerate(prompt.messages, 1):
        if instruction and at == len(prompt.messages):
            message = replace(message, text="\n\n".join(filter(None, [message.text, instruction])))
        blocks: list[Any] = [
            {"type": "text", "text": piece}
            if isinstance(piece, str)
            else {"type": "image_url", "image_url": {"url": f"{_JPEG}{next(encoded)}"}}
            for piece in message.pieces()
            if not (isinstance(piece, str) and piece.isspace())  # Anthropic rejects a blank block.
        ]
        # Some servers take only a string for text.
        messages.append(_KINDS[message.role](content=blocks if message.pictures else message.text))
    return messages


def fitted(pictures: Sequence[Picture], longest_side: int) -> list[str]:
    """Base64 JPEGs, scaled down until one request can hold them all."""
    if len(pictures) > MAX_PICTURES:
        raise UserError(
            f"There are {len(pictures)} pictures; a hosted model takes {MAX_PICTURES} at once."
        )
    while True:
        encoded = [_encoded(picture, longest_side) for picture in pictures]
        sizes = [len(text) for text in encoded]
        if sum(sizes) <= MAX_TOTAL_BYTES and max(sizes, default=0) <= MAX_PICTURE_BYTES:
            return encoded
        longest_side = longest_side * 2 // 3


@cached(LRUCache(32_000_000, len), key=lambda picture, side: (picture.digest, side), lock=Lock())
def _encoded(picture: Picture, longest_side: int) -> str:
    return b64encode(picture.jpeg(longest_side)).decode()


def refusal(reply: AIMessage) -> str | None:
    """Why the model declined or the provider blocked the exchange, if either happened."""
    metadata = reply.response_metadata
    for block in reply.content_blocks:
        if block["type"] == "refusal":
            reasons = ", ".join(map(str, block.get("extras", {}).values()))
            return block.get("refusal") or reasons or "no reason given"
    if _endings(reply) & {"refusal", "content_filter"}:
        return str(metadata.get("finish_reason") or "no reason given")
    return None


def cut_off(reply: AIMessage) -> bool:
    return bool(_endings(reply) & {"length", "max_tokens", "context_exceeded"})


def _endings(reply: AIMessage) -> set[str]:
    # Only the larger integrations normalise the reason; the others pass on their provider's.
    keys = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
    return {str(reply.response_metadata.get(key)).lower() for key in keys}
