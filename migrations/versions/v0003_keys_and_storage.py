"""Keys, the room that jobs take, and what several hosts need to share a store."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "keys",
        sa.Column("id", sa.Text),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("scope", sa.Text, nullable=False),
        sa.Column("max_rate", sa.BigInteger),
        sa.Column("max_queued_jobs", sa.BigInteger),
        sa.Column("max_storage_bytes", sa.BigInteger),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("revoked_at", sa.Float),
        sa.PrimaryKeyConstraint("id", name="pk_keys"),
        sa.UniqueConstraint("digest", name="uq_keys_digest"),
    )
    op.add_column("library", sa.Column("store_id", sa.Text))
    op.execute(sa.text("UPDATE library SET store_id = :id").bindparams(id=secrets.token_hex(8)))

    sizes = ["row_bytes", "input_bytes", "output_bytes"]
    for name in (*sizes, "max_storage_bytes"):
        op.add_column("jobs", sa.Column(name, sa.BigInteger))
    op.create_index("ix_jobs_sizes", "jobs", ["owner", *sizes])

    op.add_column("datasets", sa.Column("folder", sa.Text))
    op.execute("UPDATE datasets SET folder = 'datasets/' || id")
