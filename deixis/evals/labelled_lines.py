"""Files of posts in which a line is its labels, a colon and the post."""

from collections.abc import Collection
from pathlib import Path

from deixis.core.cells import lines
from deixis.core.errors import UserError, suggest

Labelled = tuple[set[str], str]


def read_labelled(path: Path, known: Collection[str]) -> list[Labelled]:
    posts = []
    for number, line in enumerate(map(str.strip, lines(path)), 1):
        if line and not line.startswith("#"):
            head, _, text = line.partition(":")
            labels = set(head.lower().split())
            if (unknown := min(labels.difference(known), default="")) or not text.strip():
                problem = f'there is no label "{unknown}". {suggest(unknown, known)}'
                raise UserError(f"{path}, line {number}: {problem if text else 'it has no colon.'}")
            posts.append((labels, text.strip()))
    return posts
