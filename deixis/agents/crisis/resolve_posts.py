"""The resolve graph, with posts in place of a scene's objects."""

from typing import Self

from pydantic import model_validator

from deixis.agents.crisis.referring import PostReference
from deixis.core.plugin import part
from deixis.graphs.base import Compiled, Graph
from deixis.graphs.resolve import build_resolve
from deixis.tools.elimination import Eliminator
from deixis.tools.scoring import Scorer


class ResolvePosts(Graph):
    """Score the posts under discussion against a phrase, and keep those that fit."""

    posts: Scorer = part(Scorer, "posts")
    cutoff: Eliminator = part(Eliminator, "threshold")

    @model_validator(mode="after")
    def _scores_posts(self) -> Self:
        self.posts.must_take(PostReference)
        return self

    def build(self) -> Compiled:
        return build_resolve(self.posts, self.cutoff)
