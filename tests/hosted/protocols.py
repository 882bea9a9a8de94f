"""Each provider's requests, replies and errors, as its API reference gives them."""

import json
import math
from dataclasses import dataclass, field

INPUT_TOKENS, OUTPUT_TOKENS = 90, 10


@dataclass
class Said:
    text: str = ""
    alternatives: dict | None = None
    """The probability of each first token."""
    ending: str = "stop"
    calls: list = field(default_factory=list)
    """Tool calls, as (name, arguments)."""
    tokens: list = field(default_factory=list)
    """What is listed with log-probabilities, if it is more than the text."""


@dataclass
class Rejected(Exception):
    status: int
    message: str
    code: str | None = None
    headers: dict | None = None
    details: list = field(default_factory=list)


def blocks(body):
    for message in body["messages"]:
        content = message["content"] or []
        yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


class OpenAI:
    name, path, key_header = "openai", "/v1/chat/completions", "Authorization"

    def read(self, body):
        urls = [block["image_url"]["url"] for block in blocks(body) if "image_url" in block]
        text = "\n".join(block.get("text", "") for block in blocks(body))
        return text, [url.removeprefix("data:image/jpeg;base64,") for url in urls]

    def check(self, body):
        if body.get("top_logprobs", 0) > 20:
            raise Rejected(400, "Invalid value for 'top_logprobs': must be at most 20.")
        for name in ("logprobs", "temperature"):
            if name in body and body["model"].startswith(("o3", "gpt-5", "reasoning")):
                message = f"Unsupported parameter: '{name}' is not supported with this model."
                raise Rejected(400, message, "unsupported_parameter")

    def wrong_key(self, key):
        return Rejected(401, f"Incorrect API key provided: {key}.", "invalid_api_key")

    def error(self, error):
        kind = "invalid_request_error" if error.status < 500 else "server_error"
        return {
            "error": {"message": error.message, "type": kind, "param": None, "code": error.code}
        }

    def reply(self, said, body):
        message = {"role": "assistant", "content": said.text, "refusal": None}
        if said.ending == "refusal":
            message |= {"content": None, "refusal": "I can't help with that."}
        if said.calls:
            message["tool_calls"] = [
                {
                    "id": f"call_{at}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for at, (name, arguments) in enumerate(said.calls)
            ]
        logprobs = None
        if body.get("logprobs") and said.alternatives:
            top = [
                {"token": token, "logprob": math.log(probability), "bytes": list(token.encode())}
                for token, probability in said.alternatives.items()
            ]
            logprobs = {"content": [top[0] | {"top_logprobs": top[: body["top_logprobs"]]}]}
        elif body.get("logprobs") and body["model"].startswith("gpt"):
            sure = [{"token": e, "logprob": 0.0, "bytes": None} for e in said.tokens or [said.text]]
            logprobs = {"content": [each | {"top_logprobs": [each]} for each in sure]}
        ending = {"blocked": "content_filter", "length": "length"}.get(said.ending, "stop")
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": body["model"],
            "choices": [
                {
                    "index": 0,
                    "message": message,
                    "logprobs": logprobs,
                    "finish_reason": "tool_calls" if said.calls else ending,
                }
            ],
            "usage": {
                "prompt_tokens": INPUT_TOKENS,
                "completion_tokens": OUTPUT_TOKENS,
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }


class Responses(OpenAI):
    """OpenAI's newer endpoint, which LangChain picks for some models."""

    path = "/v1/responses"

    def read(self, body):
        found = list(blocks({"messages": [item for item in body["input"] if "content" in item]}))
        urls = [block["image_url"] for block in found if "image_url" in block]
        text = "\n".join(block.get("text", "") for block in found)
        return text, [url.removeprefix("data:image/jpeg;base64,") for url in urls]

    def reply(self, said, body):
        part = {"type": "output_text", "text": said.text, "annotations": []}
        if said.ending == "refusal":
            part = {"type": "refusal", "refusal": "I can't help with that."}
        calls = [
            {"type": "function_call", "call_id": "c1", "name": name, "arguments": json.dumps(given)}
            for name, given in said.calls
        ]
        message = {"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}
        reason = {"blocked": "content_filter", "length": "max_output_tokens"}.get(said.ending)
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": body["model"],
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": calls or [message],
            "usage": {
                "input_tokens": INPUT_TOKENS,
                "output_tokens": OUTPUT_TOKENS,
                "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }


class Anthropic:
    name, path, key_header = "anthropic", r"/v1/messages(\?beta=true)?", "x-api-key"

    def read(self, body):
        text = "\n".join(block.get("text", "") for block in blocks(body))
        return text, [block["source"]["data"] for block in blocks(body) if "source" in block]

    def check(self, body):
        if "max_tokens" not in body:
            raise Rejected(400, "max_tokens: Field required")
        for name in body.keys() & {"temperature", "seed", "logprobs", "response_format"}:
            raise Rejected(400, f"{name}: Extra inputs are not permitted")
        if body["messages"][-1]["role"] != "user":
            raise Rejected(400, "This model does not support assistant message prefill.")
        if any(block.get("text") == "" for block in blocks(body)):
            raise Rejected(400, "messages: text content blocks must be non-empty")

    def wrong_key(self, key):
        return Rejected(401, "invalid x-api-key")

    def error(self, error):
        kinds = {
            400: "invalid_request_error",
            401: "authentication_error",
            403: "permission_error",
            404: "not_found_error",
            429: "rate_limit_error",
            529: "overloaded_error",
        }
        kind = kinds.get(error.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": error.message}}

    def reply(self, said, body):
        content = [{"type": "thinking", "thinking": "A or B?", "signature": "c2ln"}]
        content += [{"type": "text", "text": said.text}] if said.text else []
        content += [
            {"type": "tool_use", "id": f"toolu_{at}", "name": name, "input": arguments}
            for at, (name, arguments) in enumerate(said.calls)
        ]
        ending = {"stop": "end_turn", "length": "max_tokens"}.get(said.ending, "refusal")
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [] if said.ending == "blocked" else content,
            "stop_reason": "tool_use" if said.calls else ending,
            "stop_sequence": None,
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }


class Google:
    name, path, key_header = "google", r"/v1beta/models/[^/]+:generateContent", "x-goog-api-key"

    def read(self, body):
        parts = [part for content in body["contents"] for part in content["parts"]]
        text = "\n".join(part.get("text", "") for part in parts)
        return text, [part["inlineData"]["data"] for part in parts if "inlineData" in part]

    def check(self, body):
        if body.get("generationConfig", {}).get("responseLogprobs"):
            raise Rejected(400, "Logprobs is not enabled for this model.")

    def wrong_key(self, key):
        info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}
        return Rejected(400, "API key not valid. Please pass a valid API key.", details=[info])

    def error(self, error):
        names = {
            400: "INVALID_ARGUMENT",
            403: "PERMISSION_DENIED",
            404: "NOT_FOUND",
            429: "RESOURCE_EXHAUSTED",
        }
        body = {"code": error.status, "message": error.message, "details": error.details}
        return {"error": body | {"status": names.get(error.status, "INTERNAL")}}

    def reply(self, said, body):
        usage = {"promptTokenCount": INPUT_TOKENS, "totalTokenCount": INPUT_TOKENS}
        if said.ending == "blocked":
            return {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}, "usageMetadata": usage}
        parts = [{"text": said.text}] if said.text else []
        parts += [
            {"functionCall": {"name": name, "args": arguments}, "thoughtSignature": "c2ln"}
            for name, arguments in said.calls
        ]
        ending = {"refusal": "SAFETY", "length": "MAX_TOKENS"}.get(said.ending, "STOP")
        content = {} if ending == "SAFETY" else {"content": {"role": "model", "parts": parts}}
        return {
            "candidates": [{**content, "finishReason": ending, "index": 0}],
            "modelVersion": "gemini-3.5-flash",
            "usageMetadata": usage
            | {
                "candidatesTokenCount": 2,
                "thoughtsTokenCount": OUTPUT_TOKENS - 2,
                "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }


PROTOCOLS = (OpenAI(), Responses(), Anthropic(), Google())
