"""Data sets can be found by their names, and have a model of offers."""

import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_LONGEST_INDEXED_BYTES = 1800


def upgrade() -> None:
    op.add_column("datasets", sa.Column("name", sa.Text))
    op.add_column("datasets", sa.Column("model_folder", sa.Text))
    op.create_index("ix_datasets_owner_name_key", "datasets", ["owner", "name", "key"])
    datasets = sa.table("datasets", sa.column("key"), sa.column("name", sa.Text), sa.column("description", sa.JSON))
    for key, description in op.get_bind().execute(sa.select(datasets.c.key, datasets.c.description)).all():
        name = unicodedata.normalize("NFC", description.get("name") or "")
        if name and "\0" not in name and len(name.encode()) <= _LONGEST_INDEXED_BYTES:
            op.execute(datasets.update().where(datasets.c.key == key).values(name=name))
