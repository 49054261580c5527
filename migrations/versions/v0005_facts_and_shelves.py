"""More facts of a book, readers' shelves, and the record of deleted books."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _add_facts()
    _add_shelves()
    _add_deleted_books()
    # The model does not name its books.
    op.execute("UPDATE library SET model_file = NULL, model_revision = NULL")


def _add_facts() -> None:
    op.add_column("books", sa.Column("tags", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("books", sa.Column("offered", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("books", sa.Column("description", sa.Text))
    op.add_column("books", sa.Column("url", sa.Text))
    op.add_column("books", sa.Column("other_titles", sa.JSON, nullable=False, server_default="[]"))
    books = sa.table("books", sa.column("origin", sa.Text), sa.column("subgenre", sa.Text), sa.column("tags", sa.JSON))
    not_of_sample = books.update().where(books.c.origin != "sample")  # an untagged sample gets all its tags at a start
    for subgenre in "detective", "police procedural", "private eye", "psychological", "spy", "thriller":
        tag = "whodunit" if subgenre == "detective" else subgenre  # as a load would now give it
        op.execute(not_of_sample.where(books.c.subgenre == subgenre).values(tags=[tag]))


def _add_shelves() -> None:
    reader = sa.ForeignKey("readers.key", name="fk_shelves_reader_key", ondelete="CASCADE")
    op.create_table(
        "shelves",
        sa.Column("reader_key", sa.Integer, reader),
        sa.Column("book_key", sa.Integer),
        sa.Column("shelf", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("reader_key", "book_key", name="pk_shelves"),
    )
    op.create_index("ix_shelves_book_key", "shelves", ["book_key"])
    with op.batch_alter_table("waiting_ratings") as waiting:
        waiting.alter_column("liked", nullable=True)
        waiting.add_column(sa.Column("shelf", sa.Text))


def _add_deleted_books() -> None:
    op.create_table(
        "deleted_books",
        sa.Column("key", sa.Integer, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("authors", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_deleted_books"),
    )
