"""Running any image-text-to-text model: one pass over a prompt, then its replies as a batch."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache, LogitsProcessorList

from deixis.core.fingerprint import fingerprint
from deixis.core.usage import spend
from deixis.models.base import Prompt, Reply
from deixis.models.local.prompting import Prompting

Row = tuple[Prompt, list[int]]
"""A prompt, and the tokens that its reply is given to start with."""

VISION_TOWERS = ("vision_model", "vision_tower", "image_encoder", "visual")
ON_A_CACHE = frozenset({"blip-2", "git", "instructblip", "paligemma"})
"""The families whose replies are tested to score the same on the prompt's key-value cache. Others
keep positions, masks or states of their own, so each of their replies gets a whole pass."""


class Engine:
    def __init__(self, model: Any, prompting: Prompting) -> None:
        self.model = model
        self.prompting = prompting
        for name, module in model.named_modules():
            if name.rpartition(".")[2] in VISION_TOWERS:
                _remember_last_call(module)
                break

    def log_probabilities(self, rows: Sequence[Row], batch_size: int) -> Iterator[torch.Tensor]:
        """Each row's next-token distribution before each given token, and after the last."""
        for prompt, replies in _runs(rows, batch_size):
            inputs = self._placed(self.prompting.encode(prompt, max(map(len, replies))))
            spend(inputs["input_ids"].shape[1] + sum(map(len, replies)))
            given = [torch.tensor(ids, dtype=torch.long) for ids in replies]
            # Padding comes last, where no real token can attend to it.
            padded = pad_sequence(given, batch_first=True).to(self.model.device)
            run = self._decoder if self.prompting.family in ON_A_CACHE else self._plain
            run = self._encoder_decoder if self.prompting.encoder_decoder else run
            for logits, ids in zip(run(inputs, padded), replies, strict=True):
                yield logits[: len(ids) + 1].float().log_softmax(-1)

    def generate(
        self, prompts: Sequence[Prompt], max_tokens: int, temperature: float, seed: int
    ) -> list[Reply]:
        return [self._write(prompt, max_tokens, temperature, seed) for prompt in prompts]

    @cached_property
    def _ends(self) -> set[int]:
        stops = self.model.generation_config.eos_token_id
        stops = stops if isinstance(stops, list) else [stops]
        return {self.prompting.tokenizer.eos_token_id, *stops}

    def _write(self, prompt: Prompt, max_tokens: int, temperature: float, seed: int) -> Reply:
        inputs = self._placed(self.prompting.encode(prompt, max_tokens))
        echoed = 1 if self.prompting.encoder_decoder else inputs["input_ids"].shape[1]
        spend(inputs["input_ids"].shape[1])
        jitter = sampler(prompt, temperature, seed)
        written = self.model.generate(
            **inputs,
            max_new_tokens=max_tokens,
            do_sample=False,
            num_beams=1,
            logits_processor=LogitsProcessorList([lambda _, scores: jitter(scores)]),
        )
        return self._reply(written[0, echoed:].tolist(), max_tokens)

    def _reply(self, ids: list[int], max_tokens: int) -> Reply:
        end = next((at for at, token in enumerate(ids) if token in self._ends), len(ids))
        spend(0, end)
        text = self.prompting.tokenizer.decode(ids[:end], skip_special_tokens=True).strip()
        return Reply(text, cut_off=end >= max_tokens)

    def _plain(self, inputs: dict[str, Any], replies: torch.Tensor) -> Any:
        shape, more = inputs["input_ids"].shape, replies.shape[1]
        # What is given for each token, such as the pictures that it sees, goes on as for the last.
        longer = {
            key: torch.cat([value, *[value[:, -1:]] * more], dim=1)
            for key, value in inputs.items()
            if value.shape[:2] == shape and not value.is_floating_point()
        }
        for reply in replies:
            ids = {"input_ids": torch.cat([inputs["input_ids"], reply[None]], dim=1)}
            yield self.model(
                **inputs | longer | ids, use_cache=False, logits_to_keep=more + 1
            ).logits[0, -more - 1 :]

    def _decoder(self, inputs: dict[str, Any], replies: torch.Tensor) -> torch.Tensor:
        cache = DynamicCache()
        first = self.model(**inputs, cache=cache, use_cache=True, logits_to_keep=1).logits[:, -1:]
        first = first.expand(len(replies), -1, -1)
        if not replies.shape[1]:
            return first
        cache.batch_repeat_interleave(len(replies))
        extra = {}
        if self.prompting.family == "git":
            # GIT's cache holds the picture too, but its positions count only the text.
            start = inputs["input_ids"].shape[1]
            extra["position_ids"] = torch.arange(replies.shape[1]).to(replies)[None] + start
        wraps_its_decoder = self.prompting.family in ("blip-2", "instructblip")
        decoder = self.model.language_model if wraps_its_decoder else self.model
        rest = decoder(input_ids=replies, cache=cache, use_cache=True, **extra).logits
        return torch.cat([first, rest], dim=1)

    def _encoder_decoder(self, inputs: dict[str, Any], replies: torch.Tensor) -> torch.Tensor:
        language_model = self.model.language_model
        start = replies.new_full((len(replies), 1), language_model.config.decoder_start_token_id)
        read = self.model(**inputs, decoder_input_ids=start[:1]).language_model_outputs
        encoded = read.encoder_last_hidden_state.expand(len(replies), -1, -1)
        return language_model(
            encoder_outputs=(encoded,), decoder_input_ids=torch.cat([start, replies], dim=1)
        ).logits

    def _placed(self, inputs: dict[str, Any]) -> dict[str, Any]:
        # Qwen keeps the last picture's offset of positions, and would add it to a later text's.
        if hasattr(self.model.base_model, "rope_deltas"):
            self.model.base_model.rope_deltas = None
        return {
            key: value.to(
                self.model.device, self.model.dtype if value.is_floating_point() else None
            )
            for key, value in inputs.items()
            if isinstance(value, torch.Tensor)
        }


def sampler(prompt: Prompt, temperature: float, seed: int) -> Callable[[Any], Any]:
    """Adds such noise to logits that taking the best is sampling.

    Each prompt has a stream of its own, so a reply does not depend on which others share its batch.
    """
    stream = torch.Generator().manual_seed(int(fingerprint([seed, prompt])[:15], 16))

    def jitter(logits: torch.Tensor) -> torch.Tensor:
        noise = torch.empty(logits.shape[-1]).exponential_(generator=stream).log()
        return logits / temperature - noise.to(logits.device)

    return jitter if temperature else lambda logits: logits


def _runs(rows: Sequence[Row], longest: int) -> list[tuple[Prompt, list[list[int]]]]:
    """Neighbouring rows that share a prompt."""
    runs: list[tuple[Prompt, list[list[int]]]] = []
    for prompt, ids in rows:
        if not runs or runs[-1][0] != prompt or len(runs[-1][1]) == longest:
            runs.append((prompt, []))
        runs[-1][1].append(ids)
    return runs


def _remember_last_call(tower: Any) -> None:
    """Make a vision encoder return its last output when it is given the same pixels again.

    Families differ in how they accept ready features, and transformers ignores a keyword that it
    does not know, which would run the model blind. Here nothing is passed, so nothing can be lost.
    """
    encode = tower.forward
    last: list[Any] = []

    def forward(*args: Any, **kwargs: Any) -> Any:
        tensors = [value for value in (*args, *kwargs.values()) if isinstance(value, torch.Tensor)]
        if not last or len(tensors) != len(last[0]) or not all(map(torch.equal, tensors, last[0])):
            last[:] = tensors, encode(*args, **kwargs)
        return type(last[1])(**last[1])  # A copy, because callers overwrite its fields.

    tower.forward = forward
