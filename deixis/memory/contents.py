"""A post's text and pictures as the store keeps them, and embedding them on any worker."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from deixis.core.errors import UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture, PictureSource
from deixis.memory.duplicates import own_words, sketch
from deixis.models.embedders import Embedder, Vectors

Kind = Literal["text", "picture"]

LONGEST_SIDE = 1280
MAX_PICTURE_BYTES = 200_000_000
PROBE = "The river rose overnight, and 12 families on Mill Lane need boats."


@dataclass(frozen=True)
class Content:
    """One text or picture. Equal ones have one key."""

    key: str
    kind: Kind
    data: bytes | Picture = field(repr=False)
    sketch: bytes = b""
    """Empty until a picture has been read and scaled down."""

    @classmethod
    def of_text(cls, text: str) -> "Content":
        words = own_words(text)
        return cls(fingerprint(["text", words.casefold()])[:32], "text", words.encode())

    @classmethod
    def of_picture(cls, source: PictureSource) -> "Content":
        """A file is not decoded here, so that one seen before never is."""
        data: bytes | Picture
        if isinstance(source, bytes):
            data = source
        elif isinstance(source, str | os.PathLike) and os.path.isfile(source):  # noqa: PTH113
            if Path(source).stat().st_size > MAX_PICTURE_BYTES:
                raise UserError(f"{os.fspath(source)} is over 200 MB: scale it down.")
            try:
                data = Path(source).read_bytes()
            except OSError as error:
                raise UserError(f"{os.fspath(source)} cannot be read ({error.strerror}).") from None
        else:
            data = Picture.open(source)
        return cls(fingerprint(["picture", data])[:32], "picture", data)


@dataclass(frozen=True)
class Probe:
    """An embedder's vector for a fixed input.

    It tells embedders apart by what they do, so new weights under an old name are noticed, and a
    move to another device or folder is not mistaken for a change.
    """

    kind: Kind
    embedder: str
    vector: Vectors

    def matches(self, other: Vectors) -> bool:
        return other.shape == self.vector.shape and bool(np.linalg.norm(other - self.vector) < 0.12)


@dataclass
class Embedded:
    """What a worker sends back."""

    contents: dict[str, Content] = field(default_factory=dict)
    vectors: dict[str, Vectors] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    probes: list[Probe] = field(default_factory=list)


@dataclass(frozen=True)
class Embedders:
    text: Embedder
    picture: Embedder

    def probe(self, kind: Kind) -> Probe:
        if kind == "text":
            embedder, vector = self.text, self.text.embed_texts([PROBE])[0]
        else:
            ramp = Image.linear_gradient("L")
            card = Image.merge("RGB", [ramp, ramp.rotate(90), Image.radial_gradient("L")])
            embedder, vector = self.picture, self.picture.embed_pictures([Picture(card)])[0]
        spec = embedder.spec()
        return Probe(kind, str(spec.get("name") or spec["use"]), vector)

    def embed(self, contents: Sequence[Content]) -> Embedded:
        """Embed each content. A model is loaded only if there is something of its kind."""
        done = Embedded()
        texts: dict[str, str] = {}
        pictures: dict[str, Picture] = {}
        for content in contents:
            if content.kind == "text" and isinstance(content.data, bytes):
                done.contents[content.key], texts[content.key] = content, content.data.decode()
                continue
            try:
                kept = content if content.sketch else _scaled_down(content)
            except UserError as error:
                done.unreadable[content.key] = str(error)
                continue
            done.contents[content.key], pictures[content.key] = kept, Picture.open(kept.data)
        if texts:
            done.vectors |= zip(texts, self.text.embed_texts([*texts.values()]), strict=True)
            done.probes.append(self.probe("text"))
        if pictures:
            found = self.picture.embed_pictures([*pictures.values()])
            done.vectors |= zip(pictures, found, strict=True)
            done.probes.append(self.probe("picture"))
        return done


def _scaled_down(content: Content) -> Content:
    picture = Picture.open(content.data)
    return Content(content.key, "picture", picture.jpeg(LONGEST_SIDE, 92), sketch(picture))
