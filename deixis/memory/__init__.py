"""The store of posts, and saved conversations."""

from typing import TYPE_CHECKING

from deixis.core.exports import lazily

if TYPE_CHECKING:
    from deixis.core.case import Case
    from deixis.core.post import Label, Post
    from deixis.memory.cases import Casebook
    from deixis.memory.checkpoints import Checkpoints, SqliteCheckpoints
    from deixis.memory.checkpoints_postgres import PostgresCheckpoints
    from deixis.memory.post_files import PostFile
    from deixis.memory.post_readers.base import PostReader
    from deixis.memory.retriever import PostRetriever
    from deixis.memory.sql import SqlStore
    from deixis.memory.store import Filter, Hit, Store

__all__ = [
    "Case",
    "Casebook",
    "Checkpoints",
    "Filter",
    "Hit",
    "Label",
    "Post",
    "PostFile",
    "PostReader",
    "PostRetriever",
    "PostgresCheckpoints",
    "SqlStore",
    "SqliteCheckpoints",
    "Store",
]
__getattr__ = lazily(__name__, __file__)
