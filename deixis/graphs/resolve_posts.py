"""The resolve graph, with posts in place of a scene's objects."""

from typing import ClassVar

from deixis.core.plugin import part
from deixis.core.reference import Reference
from deixis.graphs.resolve import Resolve
from deixis.tools.crisis.referring import PostReference
from deixis.tools.scoring import Scorer


class ResolvePosts(Resolve):
    """Score the posts under discussion against a phrase, and keep those that fit."""

    resolves: ClassVar[type[Reference]] = PostReference

    describer: None = None
    coreference: Scorer = part(Scorer, "posts")
