"""Getting pretrained weights onto the machine, and into memory once."""

import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from deixis.core.errors import SetupError, first_line

# No pattern admits a pickle or code.
FILES = ["*.json", "*.txt", "*.jinja", "*.model", "model*.safetensors"]

Args = ParamSpec("Args")
Loaded = TypeVar("Loaded")

# transformers changes global state while it loads, so two models never load at once.
_loading = threading.RLock()


def once(load: Callable[Args, Loaded]) -> Callable[Args, Loaded]:
    """Keep one result for each set of arguments in the process, however many threads ask."""
    cached: Any = cache(load)

    @wraps(load)
    def locked(*args: Args.args, **kwargs: Args.kwargs) -> Loaded:
        with _loading:
            return cached(*args, **kwargs)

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
    except (OSError, ValueError, SafetensorError) as error:
        raise SetupError(f"{name} cannot be loaded for this job ({first_line(error)}).") from error


def on_disk(name: str, revision: str | None = None) -> Path | None:
    """The model's folder, if it is on the machine already."""
    from huggingface_hub import snapshot_download

    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    try:
        found = snapshot_download(
            name,
            revision=revision,
            allow_patterns=FILES,
            ignore_patterns="*/*",
            local_files_only=True,
        )
    except (OSError, ValueError):
        return None
    return Path(found) if any(Path(found).glob("*.safetensors")) else None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import errors, snapshot_download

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
