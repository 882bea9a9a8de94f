"""Getting pretrained weights onto the machine, and into memory once."""

import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from deixis.core.errors import SetupError, first_line

# No pattern admits a pickle or code.
FILES = ["*.json", "*.txt", "*.jinja", "*.model", "model*.safetensors"]

PINNED = {
    "HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
    "HuggingFaceTB/SmolVLM-500M-Instruct": "753c1752602b5e739af7a7fa6947a635051897a3",
    "distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "google/owlvit-base-patch32": "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "intfloat/e5-base-v2": "f52bf8ec8c7124536f0efb74aca902b2995e5bcd",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "timm/resnet50.a1_in1k": "767268603ca0cb0bfe326fa87277f19c419566ef",
}
"""The commit of each default model, which the shipped heads and cut-offs were fitted on."""

Args = ParamSpec("Args")
Loaded = TypeVar("Loaded")

# transformers changes global state while it loads, so two models never load at once.
_loading = threading.RLock()


def once(load: Callable[Args, Loaded]) -> Callable[Args, Loaded]:
    """Keep one result for each set of arguments in the process, however many threads ask."""
    loaded: dict[Any, Loaded] = {}

    @wraps(load)
    def locked(*args: Args.args, **kwargs: Args.kwargs) -> Loaded:
        if (key := (*args, *kwargs.items())) not in loaded:  # What is loaded waits for no other.
            with _loading:
                if key not in loaded:
                    loaded[key] = load(*args, **kwargs)
        return loaded[key]

    return locked


@cache
def snapshot(name: str, revision: str | None = None) -> Path:
    """The folder of a model given by its Hugging Face name or its path.

    The network is used only when the model is not on the machine yet.
    """
    folder = on_disk(name, revision) or _download(name, revision)
    if not any(folder.glob("*.safetensors")):
        raise SetupError(f"{name} has no safetensors weights, and deixis loads no pickle.")
    return folder


def pretrained(loader: Any, name: str, revision: str | None = None, **options: Any) -> Any:
    """Call a transformers class's `from_pretrained` on a model's snapshot."""
    from safetensors import SafetensorError
    from transformers.utils import logging

    folder = snapshot(name, revision)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        return loader.from_pretrained(folder, trust_remote_code=False, **options)
    except (OSError, ValueError, SafetensorError, ImportError) as error:
        raise SetupError(f"{name} cannot be loaded for this job ({first_line(error)}).") from error


@once
def preprocessor(auto_class: str, name: str, revision: str | None) -> Any:
    """A tokenizer or an image processor by itself, since a tokenizer takes seconds to load."""
    import transformers

    return pretrained(getattr(transformers, auto_class), name, revision)


def on_disk(name: str, revision: str | None = None) -> Path | None:
    """The model's folder, if it is on the machine already."""
    from huggingface_hub import snapshot_download

    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    try:
        found = snapshot_download(
            name,
            revision=revision or PINNED.get(name),
            allow_patterns=FILES,
            ignore_patterns="*/*",
            local_files_only=True,
        )
    except (OSError, ValueError):
        return None
    return Path(found) if any(Path(found).glob("*.safetensors")) else None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import errors, snapshot_download

    revision = revision or PINNED.get(name)
    try:
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=FILES, ignore_patterns="*/*")
        )
    except Exception as error:
        cause = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
            raise SetupError(
                f'No model "{name}" is open to you on Hugging Face or in a folder: check the name '
                "and revision, and set HF_TOKEN if it is gated."
            ) from error
        raise SetupError(
            f"{name} is not on this machine and could not be downloaded: connect to the network "
            f"for its first use, or give the path of a folder that holds it ({first_line(error)})."
        ) from error
