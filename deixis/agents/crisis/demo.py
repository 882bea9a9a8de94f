"""Invented posts, for a desk whose store is still empty."""

from pathlib import Path

from deixis.agents.crisis.desk import PASTED
from deixis.core.files import home
from deixis.core.fingerprint import fingerprint
from deixis.core.post import Post
from deixis.memory.post_files import PostFile
from deixis.memory.sql import SqlStore
from deixis.memory.store import Store
from deixis.models.embedders import Embedder

DEMO_FILE = Path(__file__).with_name("demo_posts.csv")
NOTICE = (
    "Your store has no imported posts, so this is a demo: every post whose id starts with demo is "
    "invented. Import your own with: deixis memory add FILE"
)


def demo_posts() -> list[Post]:
    return PostFile(DEMO_FILE).read()


def demo_store(text_embedder: Embedder, triage: object) -> Store:
    """The demo posts in a store of their own, which no command and no training reads.

    Each embedder and triage has its own, so the labels on show are the config's.
    """
    folder = home() / "demo" / fingerprint([DEMO_FILE, text_embedder, triage])[:12]
    store, posts = SqlStore(folder=folder, text_embedder=text_embedder), demo_posts()
    if store.count() < len(posts):
        store.add(posts)
    return store


def has_imported_posts(store: Store) -> bool:
    # The newest post is nearly always an imported one, so look at it before loading any more.
    return any(not post.id.startswith(PASTED) for n in (1, None) for post in store.posts(limit=n))
