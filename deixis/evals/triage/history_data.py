"""Posts with their authors' histories, labelled informative or not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from deixis.core.errors import UserError
from deixis.core.post import Post
from deixis.core.rows import column_key
from deixis.core.tables import read_table
from deixis.evals.triage.splits import LabelledPost, is_own_file, read_split
from deixis.memory.post_files import PostFile
from deixis.tools.triage.base import INFORMATIVENESS
from deixis.tools.triage.reading import histories

ANNOTATIONS = "*_final_data.tsv"


def read_annotations(data: Path) -> list[LabelledPost]:
    """Every annotated tweet. A post is informative if its text or any of its pictures is."""
    if is_own_file(data):
        return read_split(data, "informative")
    folder = data if data.is_dir() else data.absolute().parent
    places = (folder / "annotations", folder, folder.parent / "annotations")
    files = next(filter(None, (sorted(place.glob(ANNOTATIONS)) for place in places)), None)
    if not files:
        raise UserError(f"{data} has no annotations/{ANNOTATIONS}: give CrisisMMD's folder.")
    columns = {"id": ["tweet_id"], "text_info": [], "image_info": []}
    informative = {
        row.id("id")
        for file in files
        for row in read_table(file, columns, list(columns))
        if INFORMATIVENESS[0] in (column_key(row.given(x)) for x in ("text_info", "image_info"))
    }
    posts = PostFile(files[0].parent).read()
    return [
        LabelledPost(replace(post, label=None), INFORMATIVENESS[post.id not in informative])
        for post in posts
    ]


@dataclass(frozen=True)
class Corpus:
    """Labelled posts, and every post that is in one of their histories."""

    items: Sequence[LabelledPost]
    posts: list[Post]
    threads: list[list[int]]
    """For each item, the places in `posts` of its history and, last, of itself."""

    @classmethod
    def of(cls, items: Sequence[LabelledPost], others: Sequence[Post], history: int) -> Self:
        known = {post.id: post for post in [*others, *(item.post for item in items)]}
        earlier = dict(zip(known, histories(list(known.values()), history), strict=True))
        places: dict[str, int] = {}
        threads = [
            [places.setdefault(post.id, len(places)) for post in [*earlier[item.id], item.post]]
            for item in items
        ]
        return cls(items, [known[id] for id in places], threads)

    @property
    def truth(self) -> NDArray[np.int_]:
        return np.array([item.label == INFORMATIVENESS[0] for item in self.items], int)

    @property
    def groups(self) -> NDArray[np.str_]:
        return np.array([item.group for item in self.items])
