"""Pictures as the pooled features of a convolutional network from timm."""

from collections.abc import Sequence
from typing import Any

from deixis.core.errors import SetupError, first_line
from deixis.core.picture import Picture
from deixis.models.embedders import Encoder, TransformersEmbedder, Vectors
from deixis.models.hardware import Precision, pick_device, pick_dtype
from deixis.models.hub import once, snapshot


def load_cnn(name: str, revision: str | None = None) -> tuple[Any, Any]:
    """A network without its classifier, and the transform that prepares a PIL image for it."""
    import timm

    folder = snapshot(name, revision)
    try:
        model = timm.create_model(f"local-dir:{folder}", pretrained=True, num_classes=0)
    except (OSError, KeyError, RuntimeError) as error:
        raise SetupError(f"{name} is not a timm model ({first_line(error)}).") from error
    return model, timm.data.create_transform(**timm.data.resolve_model_data_config(model))


@once
def _load(name: str, revision: str | None, device: str, precision: Precision) -> Encoder:
    model, transform = load_cnn(name, revision)
    where = pick_device(device)
    return Encoder(model.to(where, pick_dtype(where, precision)).eval(), transform)


class CnnEmbedder(TransformersEmbedder):
    """Pictures only, by a timm network such as `timm/resnet50.a1_in1k` or `timm/vgg16.tv_in1k`."""

    name: str = "timm/resnet50.a1_in1k"
    """A Hugging Face name, or a folder."""

    @property
    def encoder(self) -> Encoder:
        return _load(self.name, self.revision, self.device, self.precision)

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        raise SetupError(f'{self.name} takes no text: use "sentence" or "siglip".')

    def embed_pictures(self, pictures: Sequence[Picture]) -> Vectors:
        """Needs at least one picture."""
        import torch

        model, transform = self.encoder.model, self.encoder.processor

        def encode(batch: list[Picture]) -> Any:
            pixels = torch.stack([transform(picture.image) for picture in batch])
            return model(pixels.to(next(model.parameters())))

        return self._embed(pictures, encode)
