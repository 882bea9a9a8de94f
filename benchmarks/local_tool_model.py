"""Let a real local model lead some turns in the demo shop, and print all that it says.

python benchmarks/local_tool_model.py [MODEL]

The model is SmolLM2-1.7B-Instruct, prompted for calls as its model card says. It needs 8 GB.
"""

import json
import re
import sys
from contextlib import suppress
from typing import Any

import torch
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

import deixis
from deixis.models.hub import pretrained

NAME = sys.argv[1] if sys.argv[1:] else "HuggingFaceTB/SmolLM2-1.7B-Instruct"
ABOUT = {"about": "list of strings: the item, in the shopper's words"}
OFFERED = {"look_up": ABOUT, "add_to_cart": ABOUT | {"quantity": "integer"}}
"""Given all the tools and their full schemas, a model this small copies the schema as its call."""
MESSAGES = ("How much is the hat?", "¿Cuánto cuestan las botas?", "Add two hats to my cart")
RULES = """You are an expert in composing functions. You have access to the following tools:
<tools>{tools}</tools>
To call them, output only:
<tool_call>[{{"name": "func_name", "arguments": {{"argument": "value"}}}}]</tool_call>
"""
model = pretrained(AutoModelForCausalLM, NAME, dtype=torch.float32)
tokenizer = pretrained(AutoTokenizer, NAME)
cache, cached = DynamicCache(), list[int]()


def complete(turns: list[dict[str, str]]) -> str:
    ids = tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]
    shared = next(
        (at for at, (a, b) in enumerate(zip(ids, cached, strict=False)) if a != b), len(cached)
    )
    if surplus := cache.get_seq_length() - min(shared, len(ids) - 1):
        cache.crop(-surplus)
    cached[:] = ids
    written = model.generate(
        torch.tensor([ids]), past_key_values=cache, max_new_tokens=70, do_sample=False
    )
    return str(tokenizer.decode(written[0, len(ids) :], skip_special_tokens=True))


class Local(BaseChatModel):
    rules: str = ""

    @property
    def _llm_type(self) -> str:
        return NAME

    def bind_tools(self, tools: Any, **_: Any) -> "Local":
        offered = [
            {"name": e.name, "description": e.description, "parameters": OFFERED[e.name]}
            for e in tools
            if e.name in OFFERED
        ]
        return Local(rules=RULES.format(tools=json.dumps(offered)))

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        turns = [{"role": "system", "content": self.rules + messages[0].text}]
        for each in messages[1:]:
            text = each.text
            if each.type == "tool":
                text = f"The tool answered: {text}\nNow tell the shopper, in a plain sentence."
            turns.append({"role": "assistant" if each.type == "ai" else "user", "content": text})
        print("  model:", text := complete(turns), flush=True)
        calls = []
        with suppress(ValueError, LookupError, TypeError):
            found = json.loads(re.findall(r"(?s)<tool_call>(.*?)</tool_call>", text)[0])
            calls = [
                {"name": e["name"], "args": e["arguments"], "id": str(at)}
                for at, e in enumerate(found)
            ]
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text, tool_calls=calls))])


for message in MESSAGES:
    print(">", message, flush=True)
    print(deixis.chat(model=Local()).send(message).reply, flush=True)
