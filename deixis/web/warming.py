"""Loading a server's local models ahead of its first visitor. No hosted model is called."""

from collections.abc import Iterator
from itertools import takewhile
from threading import Event

from PIL import Image

from deixis.agents.reading_agent import ReadingAgent
from deixis.core.errors import log
from deixis.core.picture import Picture
from deixis.core.plugin import Plugin
from deixis.core.post import Post
from deixis.graphs.triage import Triage
from deixis.graphs.triage_many import triage_posts
from deixis.models.base import Model
from deixis.models.embedders import SentenceEmbedder, SiglipEmbedder
from deixis.models.local.model import LocalModel
from deixis.tools.describers.siglip import SiglipDescriber
from deixis.web.faults import sentence
from deixis.web.parts import Parts


def warm(parts: Parts, closing: Event) -> None:
    for part in takewhile(lambda _: not closing.is_set(), _served(parts)):
        try:
            _use(part)
        except Exception as error:
            log.warning(f"A model could not be loaded ahead of time: {sentence(error)}")


def _served(parts: Parts) -> Iterator[Plugin]:
    rest = () if parts.server.only else (parts.crisis, *parts.others.values(), parts.choose)
    return (part for whole in (parts.shopping, *rest) for part in whole.parts())


def _use(part: Plugin) -> None:
    blank, words = Picture(Image.new("RGB", (64, 64))), "The bridge is flooded."
    if isinstance(part, ReadingAgent):
        part.reader.read(words, part.head)
    elif isinstance(part, SiglipDescriber):
        part.objects(blank, None)
    elif isinstance(part, SiglipEmbedder | SentenceEmbedder):
        part.embed_texts([words])
    elif isinstance(part, Triage) and not any(isinstance(each, Model) for each in part.parts()):
        list(triage_posts(part.replaced(store=None), [Post(text=words, images=(blank,))]))
    elif isinstance(part, LocalModel):
        with part.running():
            pass
