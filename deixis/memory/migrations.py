"""The store's migrations. They run when it is opened, together in one transaction."""

import json
from time import time_ns

from sqlalchemy import Connection, text

from deixis.core.formats import Format
from deixis.language.tokens import folded


def _keep_source_and_further_columns(db: Connection) -> Connection:
    for statement in (
        "DROP INDEX ix_deixis_posts_source",
        "ALTER TABLE deixis_posts RENAME COLUMN source TO labeller",
        "CREATE INDEX deixis_by_labeller ON deixis_posts (labeller)",
        "ALTER TABLE deixis_posts ADD COLUMN source TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE deixis_posts ADD COLUMN extra JSON",
    ):
        db.exec_driver_sql(statement)
    return db


def _keep_signals_and_cases(db: Connection) -> Connection:
    words = (
        f"{name} TEXT NOT NULL DEFAULT ''"
        for name in ("language", "case_id", "state", "assignee", "words")
    )
    numbers = (f"{name} DOUBLE PRECISION NOT NULL DEFAULT 0" for name in ("urgency", "rank"))
    others = (
        "signals JSON",
        "corrected JSON",
        "request BOOLEAN",
        "added BIGINT NOT NULL DEFAULT 0",
    )
    seq = "seq " + (
        "INTEGER PRIMARY KEY AUTOINCREMENT"
        if db.engine.name == "sqlite"
        else "BIGSERIAL PRIMARY KEY"
    )
    for statement in (
        *(f"ALTER TABLE deixis_posts ADD COLUMN {each}" for each in (*words, *numbers, *others)),
        f"UPDATE deixis_posts SET case_id = id, added = {time_ns() // 1000}",
        "ALTER TABLE deixis_about ADD COLUMN revision BIGINT NOT NULL DEFAULT 0",
        f"CREATE TABLE deixis_tags ({seq}, post BIGINT NOT NULL, kind TEXT NOT NULL, "
        '"key" TEXT NOT NULL, value TEXT NOT NULL)',
        f"CREATE TABLE deixis_changes ({seq}, post TEXT NOT NULL, time BIGINT NOT NULL, "
        'who TEXT NOT NULL, "before" JSON, "after" JSON, undoes BIGINT)',
        f"CREATE TABLE deixis_notes ({seq}, name TEXT NOT NULL UNIQUE, value JSON)",
        "CREATE INDEX deixis_by_case ON deixis_posts (case_id)",
        "CREATE INDEX deixis_by_rank ON deixis_posts (rank, case_id)",
        "CREATE INDEX deixis_by_state ON deixis_posts (state, time, seq)",
        'CREATE INDEX deixis_by_tag ON deixis_tags (kind, "key")',
        "CREATE INDEX ix_deixis_tags_post ON deixis_tags (post)",
        "CREATE INDEX ix_deixis_changes_post ON deixis_changes (post)",
    ):
        db.exec_driver_sql(statement)
    page = text(
        "SELECT seq, id, author, text, CAST(extra AS TEXT) FROM deixis_posts WHERE seq > :seq "
        "ORDER BY seq LIMIT 1000"
    )
    found = [{"seq": 0, "words": ""}]
    while rows := db.execute(page, found[-1]).all():
        found = [
            {
                "seq": seq,
                "words": folded(" ".join([*own, *(json.loads(extra or "{}") or {}).values()])),
            }
            for seq, *own, extra in rows
        ]
        db.execute(text("UPDATE deixis_posts SET words = :words WHERE seq = :seq"), found)
    return db


STORE = Format([_keep_source_and_further_columns, _keep_signals_and_cases])
