"""Detectron2's configs and weights, read without running anything that a user's file holds."""

import warnings
from pathlib import Path
from typing import Any

from deixis.core.errors import SetupError, first_line, suggest

SMALL = Path(__file__).with_name("small.yaml")


def read_config(name: str | Path) -> Any:
    """A config of the model zoo by its name there, or a YAML file by its path."""
    try:
        with warnings.catch_warnings(action="ignore"):
            from detectron2 import model_zoo
            from detectron2.config import get_cfg
            from detectron2.utils.file_io import PathManager
    except ImportError as error:
        raise SetupError(
            f"Detectron2 cannot be imported ({first_line(error)}): it is not on PyPI, so install "
            "deixis in the conda environment that its environment.yml describes."
        ) from error
    # Its file layer's telemetry, which prints a traceback when it finds nowhere to report to.
    PathManager.set_logging(False)
    warnings.filterwarnings("ignore", "torch.meshgrid: in an upcoming release")
    zoo = Path(model_zoo.__file__).with_name("configs")
    shipped = [
        p.relative_to(zoo).as_posix() for p in zoo.glob("*/*") if p.suffix in (".yaml", ".py")
    ]
    if name in shipped:
        return model_zoo.get_config(name)
    path = Path(name).expanduser()
    if not path.is_file():
        raise SetupError(
            f'"{name}" is neither a file nor in the model zoo. {suggest(str(name), shipped)}'
        )
    config = get_cfg()
    try:
        # Detectron2's default would let the file run Python.
        config.merge_from_file(str(path), allow_unsafe=False)
    except Exception as error:
        raise SetupError(
            f"{name} is not a Detectron2 YAML config ({first_line(error)})."
        ) from error
    return config


def is_yaml(config: Any) -> bool:
    """Whether a config is of the YAML sort, as opposed to the zoo's newer Python ones."""
    return "MODEL" in config


def zoo_classes(config: Any) -> list[str]:
    """The class names of the data set that a config trains on, where Detectron2 knows them."""
    from detectron2.data import MetadataCatalog

    datasets = config.DATASETS.TRAIN if is_yaml(config) else ["coco_2017_train"]
    return list(MetadataCatalog.get(datasets[0]).get("thing_classes", [])) if datasets else []


def read_weights(path: Path) -> dict[str, Any]:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    if path.suffix in (".pkl", ".pth", ".pt"):
        raise SetupError(
            f"{path} is a pickle, which can run code, so deixis won't load it: convert it to "
            "safetensors as docs/describers.md shows."
        )
    try:
        return dict(load_file(path))
    except (OSError, SafetensorError) as error:
        raise SetupError(f"{path} cannot be read as safetensors ({first_line(error)}).") from error
