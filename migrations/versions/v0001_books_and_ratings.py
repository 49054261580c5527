"""Books, readers and their ratings."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

COUNTER = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    library = op.create_table(
        "library",
        sa.Column("key", sa.Integer, autoincrement=False),
        sa.Column("revision", COUNTER, nullable=False),
        sa.Column("books_revision", COUNTER, nullable=False),
        sa.Column("model_revision", COUNTER),
        sa.Column("model_file", sa.Text),
        sa.Column("last_load", sa.Text),
        sa.PrimaryKeyConstraint("key", name="pk_library"),
    )
    op.bulk_insert(library, [{"key": 1, "revision": 0, "books_revision": 0}])
    op.create_table(
        "loads",
        sa.Column("key", sa.Integer),
        sa.Column("live", sa.Boolean, nullable=False),
        sa.Column("simulated", sa.Boolean, nullable=False),
        sa.Column("credit", sa.Text),
        sa.PrimaryKeyConstraint("key", name="pk_loads"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "books",
        sa.Column("key", sa.Integer),
        sa.Column("id", sa.Text),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("authors", sa.JSON, nullable=False),
        sa.Column("year", sa.Integer),
        sa.Column("series", sa.Text),
        sa.Column("series_no", sa.Float),
        sa.Column("subgenre", sa.Text),
        sa.Column("language", sa.Text),
        sa.Column("isbn", sa.Text),
        sa.Column("goodreads_id", sa.Text),
        sa.PrimaryKeyConstraint("key", name="pk_books"),
        sa.UniqueConstraint("id", name="uq_books_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "readers",
        sa.Column("key", sa.Integer),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("entered", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_readers"),
        sa.UniqueConstraint("owner", "name", name="uq_readers_owner_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ratings",
        _reader_key("ratings"),
        sa.Column("book_key", sa.Integer),
        sa.Column("load_key", sa.Integer),
        sa.Column("stars", sa.Float),
        sa.Column("liked", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("reader_key", "book_key", "load_key", name="pk_ratings"),
        sqlite_with_rowid=False,
    )
    entered = sa.text("load_key = 0")
    op.create_index("ix_ratings_entered", "ratings", ["book_key"], sqlite_where=entered, postgresql_where=entered)
    op.create_table(
        "waiting_ratings",
        _reader_key("waiting_ratings"),
        sa.Column("title", sa.Text),
        sa.Column("authors", sa.Text),
        sa.Column("isbns", sa.Text, nullable=False),
        sa.Column("goodreads_id", sa.Text),
        sa.Column("stars", sa.Float),
        sa.Column("liked", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("reader_key", "title", "authors", name="pk_waiting_ratings"),
    )


def _reader_key(table: str) -> sa.Column[int]:
    reader = sa.ForeignKey("readers.key", name=f"fk_{table}_reader_key", ondelete="CASCADE")
    return sa.Column("reader_key", sa.Integer, reader)
