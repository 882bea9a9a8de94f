"""The `local` model plugin."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt

from deixis.core.choice import Scores
from deixis.core.errors import SetupError, UserError
from deixis.models.base import LETTERS, Ability, Model, Prompt, Reply
from deixis.models.hardware import Precision, pick_device, pick_dtype
from deixis.models.hub import on_disk, once, pretrained, snapshot
from deixis.models.local.prompting import ONE_PICTURE, Prompting

if TYPE_CHECKING:
    from deixis.models.local.engine import Engine


class LocalModel(Model):
    """A Hugging Face model of pictures and text, or of text alone, run in this process."""

    incidental: ClassVar[frozenset[str]] = frozenset({"device", "batch_size"})

    name: str = Field(default="HuggingFaceTB/SmolVLM-500M-Instruct", min_length=1)
    """A Hugging Face name, or a folder."""
    revision: str | None = None
    """A branch, tag or commit. A default model is pinned to one."""
    device: str = "auto"
    """`auto`, `cpu`, `cuda`, `cuda:1` or `mps`."""
    precision: Precision = "auto"
    """`auto` takes 16 bits where the hardware computes in them."""
    tiles: bool | Annotated[int, Field(ge=2, le=8)] = False
    """The most tiles along a side that SmolVLM cuts a large picture into, to read fine print.
    `true` tiles as the model's makers do, which enlarges every picture."""
    batch_size: PositiveInt = 32
    """The most prompts or options in one pass."""

    @property
    def abilities(self) -> frozenset[Ability]:
        abilities: frozenset[Ability] = frozenset({"token_probabilities", "likelihood"})
        folder = on_disk(self.name, self.revision)
        if folder and _family(folder) in ONE_PICTURE:
            return abilities
        return abilities | {"several_pictures"}

    @property
    def title(self) -> str:
        revision = f"@{self.revision}" if self.revision else ""
        tiles = " with tiles" if self.tiles is True else f" with {self.tiles} tiles a side"
        return f"local:{self.name}{revision}{tiles if self.tiles else ''}"

    def identity(self) -> dict[str, Any]:
        folder = snapshot(self.name, self.revision)
        # A hub snapshot's folder is named by its commit. In any other, files can change.
        stamps = {file.name: file.stat().st_mtime_ns for file in folder.iterdir()}
        commit = stamps if Path(self.name).expanduser().is_dir() else folder.name
        dtype = _dtype(_family(folder), self.device, self.precision)
        return {**super().identity(), "revision": commit, "precision": str(dtype)}

    def generate(
        self,
        prompts: Sequence[Prompt],
        max_tokens: int = 64,
        temperature: float = 0.0,
        seed: int = 0,
    ) -> list[Reply]:
        replies = []
        for start in range(0, len(prompts), self.batch_size):
            with self.running() as engine:
                batch = prompts[start : start + self.batch_size]
                replies += engine.generate(batch, max_tokens, temperature, seed)
        return replies

    def score_letters(self, prompts: Sequence[Prompt], count: int) -> list[Scores]:
        scores = []
        with self.running() as engine:
            rows = engine.log_probabilities([(prompt, []) for prompt in prompts], self.batch_size)
            for prompt, row in zip(prompts, rows, strict=True):
                letters = [engine.prompting.reply_ids(prompt, at)[-1] for at in LETTERS[:count]]
                probabilities = row[0, letters].cpu().double().softmax(-1).numpy()
                likeliest = engine.prompting.tokenizer.decode([int(row[0].argmax())])
                scores.append(Scores(probabilities, "token_probabilities", reply=likeliest))
        return scores

    def likelihood(self, pairs: Sequence[tuple[Prompt, str]]) -> list[NDArray[np.float64]]:
        with self.running() as engine:
            replies = [engine.prompting.reply_ids(prompt, text) for prompt, text in pairs]
            if not all(replies):
                raise UserError("A text to score has no characters that the model can read.")
            given = [(prompt, ids[:-1]) for (prompt, _), ids in zip(pairs, replies, strict=True)]
            rows = engine.log_probabilities(given, self.batch_size)
            return [
                row[range(len(ids)), ids].cpu().double().numpy()
                for row, ids in zip(rows, replies, strict=True)
            ]

    @contextmanager
    def running(self) -> Iterator["Engine"]:
        """The process's one copy of the model, for one thread at a time."""
        engine, lock = _load(self.name, self.revision, self.device, self.precision, self.tiles)

        import torch

        with lock, torch.inference_mode():
            yield engine


def _family(folder: Path) -> str:
    try:
        return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    except (OSError, ValueError, KeyError) as error:
        raise SetupError(f"{folder} has no config.json of a transformers model.") from error


def _dtype(family: str, device: str, precision: Precision) -> Any:
    dtype = pick_dtype(pick_device(device), precision)
    overflows = (precision, str(dtype)) == ("auto", "torch.float16") and "gemma" in family
    return pick_dtype(pick_device(device), "float32") if overflows else dtype


@once
def _load(
    name: str, revision: str | None, device: str, precision: Precision, tiles: int
) -> tuple["Engine", threading.Lock]:
    snapshot(name, revision)  # A wrong name fails here, ahead of the slow imports.

    import torch
    import transformers

    from deixis.models.local.attention import speed_up_vision
    from deixis.models.local.engine import Engine
    from deixis.models.local.prefix_tree import FAMILIES, PrefixTreeEngine
    from deixis.models.local.widening import widen

    config = pretrained(transformers.AutoConfig, name, revision)
    sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    if not sees and not any("CausalLM" in each for each in config.architectures or []):
        raise SetupError(
            f"{name} is a {config.model_type} model, not one that answers questions about "
            "pictures: try local:HuggingFaceTB/SmolVLM-500M-Instruct."
        )
    loader = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    dtype = _dtype(config.model_type, device, precision)
    where, stored = pick_device(device), torch.bfloat16
    narrow = (config.dtype, dtype, where.type) == (stored, torch.float32, "cpu")
    narrow &= config.model_type in FAMILIES
    model = pretrained(
        loader, name, revision, dtype=stored if narrow else dtype, use_safetensors=True
    )
    if narrow:
        widen(model)
    model = model.to(where).eval().requires_grad_(False)
    prompting = Prompting(pretrained(transformers.AutoProcessor, name, revision), config, tiles)
    if config.model_type not in FAMILIES:
        return Engine(model, prompting), threading.Lock()
    if sees:
        speed_up_vision(model)
    # The tree's mask has no sliding window, so it is right only within one.
    window = getattr(config.get_text_config(), "sliding_window", None)
    prompting.limit = min(prompting.limit, window or prompting.limit)
    return PrefixTreeEngine(model, prompting), threading.Lock()
