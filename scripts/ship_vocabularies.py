"""Embed the phrases that the default describer needs for every photo, after they change."""

from unittest.mock import patch

import numpy as np
from PIL import Image

from deixis.core.files import HEADS
from deixis.core.picture import Picture
from deixis.models import vocabularies
from deixis.models.detectors import DetrDetector
from deixis.models.embedders import SiglipEmbedder
from deixis.models.finders import OwlFinder
from deixis.models.heads import SavedHead
from deixis.tools.describers.naming import Namer

siglip, owl = SiglipEmbedder(precision="float32"), OwlFinder(precision="float32")
classes = DetrDetector().detect(Picture(Image.new("RGB", (64, 64))), 64).classes
namer = Namer(siglip, classes)
texts = {siglip.name: namer.texts(), owl.name: namer.kinds}
with patch.object(vocabularies, "shipped", lambda _: {}):
    vectors = siglip.embed_texts(texts[siglip.name]), owl.embed(namer.kinds)
arrays = {name: each.astype(np.float16) for name, each in zip(texts, vectors, strict=True)}
SavedHead(texts, arrays).write(HEADS / vocabularies.KIND, vocabularies.KIND)
