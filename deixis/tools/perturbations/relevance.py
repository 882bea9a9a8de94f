"""Constraints that ask an embedder, so that the generator is not its own judge."""

from pydantic import Field

from deixis.core.plugin import part
from deixis.models.embedders import Embedder, SiglipEmbedder
from deixis.tools.perturbations.base import Constraint, Edit
from deixis.tools.perturbations.text import prose

_DISTRACTORS = """white plate, black piano, green tractor, small kitten, wooden chair, yellow
banana, blue bicycle, large elephant, round clock, red apple, brown horse, grey laptop, pink
flower, tall giraffe, square pillow, purple dress, orange carrot, big stadium, long train, little
duck, silver spoon, snowy mountain, tennis racket, birthday cake, leather wallet, bathroom sink,
chess board, electric guitar, desert dune, sewing machine, garden snail, ski lift"""
DISTRACTORS = [" ".join(phrase.split()) for phrase in _DISTRACTORS.split(",")]


class FitsPicture(Constraint):
    """What is added describes this very picture, and better than unrelated descriptions do."""

    embedder: Embedder = part(Embedder, "siglip")
    beats: float = Field(default=0.9, ge=0, le=1)
    """The share of the unrelated descriptions that each claim must outscore."""
    odds: float = -3
    """The least log-odds that SigLIP must give a claim, as a description of the picture."""

    def problem(self, edit: Edit) -> str | None:
        claims = list(edit.claims or edit.added)
        if not edit.original.pictures or not claims:
            return None
        pictures = self.embedder.embed_pictures(edit.original.pictures)
        bars = self.embedder.embed_texts(DISTRACTORS) @ pictures.T
        texts = self.embedder.embed_texts(claims)
        fits = (texts[:, None] @ pictures.T > bars).mean(1) >= self.beats
        if isinstance(self.embedder, SiglipEmbedder):
            fits &= self.odds <= self.embedder.logits(pictures, texts).T
        for claim, fit in zip(claims, fits, strict=True):
            if not fit.any():
                return f'"{claim.lstrip(". ")}" does not fit the picture.'
        return None


class FitsText(Constraint):
    """What is added is about the same thing as the original."""

    text_embedder: Embedder = part(Embedder, "sentence")
    similarity: float = Field(default=0.15, ge=-1, le=1)
    """The least cosine between the addition and the original."""

    def problem(self, edit: Edit) -> str | None:
        subject = prose(edit.original.text)
        if not subject:
            return None
        original, added = self.text_embedder.embed_texts([subject, " ".join(edit.added)])
        return None if original @ added >= self.similarity else "The addition is off the topic."
