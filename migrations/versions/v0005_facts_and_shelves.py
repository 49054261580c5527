"""More facts of a book, and readers' shelves."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _add_facts()


def _add_facts() -> None:
    op.add_column("books", sa.Column("tags", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("books", sa.Column("offered", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("books", sa.Column("description", sa.Text))
    op.add_column("books", sa.Column("url", sa.Text))
    op.add_column("books", sa.Column("other_titles", sa.JSON, nullable=False, server_default="[]"))
