"""Each faster or lighter way to run a model, against PyTorch's plain one."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForImageTextToText, AutoProcessor

import deixis
from deixis.core.picture import Picture
from deixis.models import vocabularies
from deixis.models.base import Prompt
from deixis.models.embedders import MultilingualEmbedder, SiglipEmbedder
from deixis.models.finders import OwlFinder
from deixis.models.hub import pretrained
from deixis.models.local.model import LocalModel
from deixis.models.post_tagger import PostTagger
from deixis.models.runtime.pictures import embed_pictures
from deixis.models.runtime.posts import QuickTagger
from deixis.tools.triage.signals import TrainedSignals
from deixis.tools.triage.signals_head import LABELS

PHOTO = "docs/screenshot.png"
TEXTS = [
    "Trapped in Port-au-Prince, U.S. help!",
    "助けてください、東京",
    "",
    "no water " * 200,
    "ok",
    "hi",
]


@pytest.fixture(scope="module")
def pictures():
    whole = Picture.open(PHOTO)
    return [whole, whole.crop((0, 0, 500, 400)), whole.crop((100, 100, 180, 400))]


def test_the_tagger_gives_what_it_did_in_training():
    quick, plain = (
        TrainedSignals().fitted.tagger,
        PostTagger(MultilingualEmbedder().encoder, len(LABELS)),
    )
    plain.take(quick.arrays)
    with torch.inference_mode():
        wanted = zip(*(each.cpu().numpy() for each in plain.eval()(TEXTS)), strict=True)
    exact = QuickTagger(quick.encoder, quick.arrays, int8=False)(TEXTS)
    for (labels, places, vector), full, small in zip(wanted, exact, quick(TEXTS), strict=True):
        assert full.labels == pytest.approx(labels, abs=2e-3)
        assert full.places[:200] == pytest.approx(places[: len(full.places)][:200], abs=2e-3)
        assert full.vector == pytest.approx(vector, abs=1e-4)
        assert small.vector @ vector > 0.99


def test_the_picture_tower_gives_siglips_vectors(pictures):
    name = SiglipEmbedder().name
    pixels = pretrained(AutoProcessor, name)(
        images=[p.image for p in pictures], return_tensors="pt"
    )
    with torch.inference_mode():
        features = pretrained(AutoModel, name).get_image_features(**pixels).pooler_output
    wanted = torch.nn.functional.normalize(features).numpy()
    for found, least in [
        (SiglipEmbedder().embed_pictures(pictures), 0.995),
        (embed_pictures(name, pictures, int8=False), 0.9995),
        (embed_pictures(name, pictures), 0.96),
    ]:
        assert (found * wanted).sum(1).min() > least


def test_a_batch_of_posts_is_triaged_as_each_is_alone(pictures):
    posts = [{"text": f"Floods cut {n} roads", "images": pictures[n:]} for n in range(4)]
    together = deixis.load("triage").batch(posts)
    TrainedSignals().fitted.batched.recent.clear()
    for post, out in zip(posts, together, strict=True):
        alone = deixis.load("triage").invoke(post)["decision"]
        assert out["decision"].probabilities == pytest.approx(alone.probabilities, abs=1e-5)


def test_shipped_vectors_are_the_models_own(monkeypatch):
    siglip, owl = SiglipEmbedder(), OwlFinder()
    shipped = {model.name: vocabularies.shipped(model.name) for model in (siglip, owl)}
    monkeypatch.setattr(vocabularies, "shipped", lambda _: {})
    for name, embed in {siglip.name: siglip.embed_texts, owl.name: owl.embed}.items():
        texts = [*shipped[name]][::20]
        for text, vector in zip(texts, embed(texts), strict=True):
            kept = shipped[name][text].astype(float)
            assert kept @ vector > 0.995 * np.linalg.norm(kept) * np.linalg.norm(vector)


@pytest.mark.parametrize(
    ("job", "unused"),
    [
        (
            f"deixis.load('triage').invoke(dict(text='Bridge down', image='{PHOTO}'))",
            "'torch' in sys.modules",
        ),
        (
            "from deixis.tools.describers.siglip import *; d = SiglipDescriber(); "
            f"assert d.describe('{PHOTO}').objects; "
            f"d.finder.find(Picture.open('{PHOTO}'), ['lamp'])",
            "(True, 0) in d.embedder.encoder.batched or d.finder._loaded.names.recent",
        ),
    ],
    ids=["triage needs no PyTorch", "every fixed phrase ships"],
)
def test_a_job_loads_only_what_it_needs(job, unused):
    subprocess.run(
        [sys.executable, "-c", f"import sys, deixis; {job}; assert not ({unused})"], check=True
    )


def test_a_widened_model_equals_one_loaded_in_float32(pictures):
    model, prompt = LocalModel(precision="float32", device="cpu"), Prompt.of("What?", pictures[:1])
    plain = pretrained(AutoModelForImageTextToText, model.name, dtype=torch.float32)
    with model.running() as engine:
        [found] = engine.log_probabilities([(prompt, [])], 1)
        wanted = plain(**engine.prompting.encode(prompt, 0)).logits[0, -1].log_softmax(-1)
    assert found[0].numpy() == pytest.approx(wanted.numpy(), abs=1e-3)
