"""The two models of a perturbation: one that sees the picture, and one that finds the words."""

from deixis.core.plugin import part
from deixis.models.base import Model
from deixis.models.local.model import LocalModel
from deixis.tools.perturbations.base import Perturbation

WRITER = "HuggingFaceTB/SmolLM3-3B"


class Written(Perturbation):
    generator: Model = part(Model, "local")
    writer: Model | None = None
    """A text model that works from what the generator saw. By default the generator itself, or
    SmolLM3-3B beside SmolVLM, which can describe but not write."""

    @property
    def pen(self) -> Model:
        seer = self.generator
        if not self.writer and isinstance(seer, LocalModel) and "SmolVLM" in seer.name:
            return seer.replaced(name=WRITER, revision=None, tiles=False)
        return self.writer or seer
