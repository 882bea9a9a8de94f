"""Erasing an author from what is kept beside the store: conversations and caches."""

import re
import shutil
from collections.abc import Callable, Iterable, Sequence

from deixis.core.files import home
from deixis.core.post import Post, author_key
from deixis.language.tokens import ngrams, words
from deixis.memory.checkpoints import Checkpoints, thread_config
from deixis.memory.duplicates import own_words, retweeted

RUN = 6
"""So many of a post's words in a row are a quotation of it."""


def scrub_conversations(
    checkpoints: Checkpoints, author: str, posts: Sequence[Post], keys: Sequence[str]
) -> None:
    """Erase the turns, notes and photos that concern an author's stored or pasted posts."""
    pasted = [
        entry
        for thread in checkpoints.threads()
        if (saved := checkpoints.saver.get(thread_config(thread)))
        for entry in saved["channel_values"].get("memory", {}).get("pasted", [])
        if author_key(author) in (author_key(entry["author"]), retweeted(entry["text"]))
    ]
    posts = [*posts, *(Post(id=entry["id"], text=entry["text"]) for entry in pasted)]
    keys = [*keys, *(entry["picture"] for entry in pasted)]
    checkpoints.scrub(_concerning(author, posts, keys), agent="crisis")


def _concerning(author: str, posts: Sequence[Post], keys: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether a saved string names the author, or cites or quotes one of their posts."""
    name = re.compile(rf"(?<![\w-]){re.escape(author_key(author))}(?![\w-])")
    ids, content_keys = {post.id for post in posts}, set(keys)
    texts = [words(own_words(post.text)) for post in posts]
    quotations = {run for text in texts for run in ngrams(text, min(RUN, len(text)))}
    lengths = {len(run) for run in quotations if len(run) > 1}

    def concerned(saved: str) -> bool:
        said = words(own_words(saved))
        return (
            not ids.isdisjoint([saved, *re.findall(r"\[([^\[\]]+)\]", saved)])
            or not content_keys.isdisjoint(said)
            or bool(name.search(saved.casefold()))
            or (bool(said) and tuple(said) in quotations)
            or any(not quotations.isdisjoint(ngrams(said, length)) for length in lengths)
        )

    return concerned


def clear_caches() -> None:
    """A cache's keys are hashes, so nothing tells whose post an entry came from."""
    if (folder := home() / "cache").exists():
        shutil.rmtree(folder)
