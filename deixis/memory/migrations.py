"""The store's migrations. They run when it is opened, together in one transaction."""

from sqlalchemy import Connection

from deixis.core.formats import Format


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


STORE = Format([_keep_source_and_further_columns])
