"""The tables. They change only together with a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
    true,
)

from lockedroom.errors import InvalidError, quoted

LOCAL_OWNER = "local"  # owns everything while there are no keys, and the loaded readers always
SERVICE_OWNER = ""  # owns the jobs that the service gives itself
NO_OWNER = SERVICE_OWNER  # stands in the revoked keys of an owner who was deleted
ENTERED = 0  # the `load_key` of a rating that came through the API
LONGEST_INDEXED_BYTES = 1800  # PostgreSQL allows 2,704 for a whole entry, which may also have an owner's name

# For numbers that only ever rise. SQLite's own integer has 64 bits, and only that can be a key which it counts up.
COUNTER = BigInteger().with_variant(Integer, "sqlite")

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# One row, which tells a process whether what it holds in memory is current.
library = Table(
    "library",
    metadata,
    Column("key", Integer, primary_key=True, autoincrement=False),
    Column("revision", COUNTER, nullable=False),  # rises with each change of books or shared ratings
    Column("books_revision", COUNTER, nullable=False),
    Column("model_revision", COUNTER),  # the revision that the model was fitted to
    Column("model_file", Text),  # the name of its folder; null from a load until its fit
    Column("last_load", Text),  # a hash of what was loaded last
    Column("store_id", Text),  # tells this database's files and messages from another's
    # The key of the book that each of the last rises of `books_revision` was for, back to one that was for many.
    Column("recent_edits", JSON(none_as_null=True)),
)

loads = Table(
    "loads",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("live", Boolean, nullable=False),  # false while it is staged, and after it is dropped
    Column("simulated", Boolean, nullable=False),
    Column("credit", Text),
    # Not null if deletions from this load may have left no record: then the `last_load` of that time, or "".
    Column("untracked", Text),
    sqlite_autoincrement=True,
)

books = Table(
    "books",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, unique=True),  # null while the book is staged, and after it is withdrawn
    Column("origin", Text, nullable=False),  # sample, loaded or entered
    Column("title", Text, nullable=False),
    Column("authors", JSON, nullable=False),
    Column("year", Integer),
    Column("series", Text),
    Column("series_no", Float),
    Column("subgenre", Text),
    Column("language", Text),
    Column("isbn", Text),
    Column("goodreads_id", Text),
    Column("edited", JSON(none_as_null=True)),  # the names of the fields that a user has changed in a loaded book
    Column("as_loaded", JSON(none_as_null=True)),  # an edited book's fields as its file has them, if that is known
    Column("tags", JSON, nullable=False, server_default="[]"),
    Column("offered", Boolean, nullable=False, server_default=true()),
    Column("description", Text),
    Column("url", Text),
    Column("other_titles", JSON, nullable=False, server_default="[]"),
    sqlite_autoincrement=True,  # a key is never used twice, so a rating cannot come to mean another book
)

# An owner has a row from their first reader, or from being shared.
owners = Table(
    "owners",
    metadata,
    Column("name", Text, primary_key=True),
    Column("shared", Boolean, nullable=False),  # their ratings enter the model, as `local`'s always do
    Column("rating_bytes", BigInteger, nullable=False),  # of their entered readers, and all that those stored
)

readers = Table(
    "readers",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("entered", Boolean, nullable=False),  # written to through the API, so it outlasts every load
    UniqueConstraint("owner", "name"),
    sqlite_autoincrement=True,
)

# Of the live rows for one reader and book, the entered one counts, or else that of the latest load.
# `book_key` has no foreign key: checking one needs an index that would make a large load several times slower.
ratings = Table(
    "ratings",
    metadata,
    Column("reader_key", ForeignKey("readers.key", ondelete="CASCADE"), primary_key=True),
    Column("book_key", Integer, primary_key=True),
    Column("load_key", Integer, primary_key=True),
    Column("stars", Float),
    Column("liked", Boolean, nullable=False),  # with no stars: true for a purchase, false for an unfinished book
    Index("ix_ratings_entered", "book_key", sqlite_where=text("load_key = 0"), postgresql_where=text("load_key = 0")),
    sqlite_with_rowid=False,
)

# The books that a reader wants to read (`want`), or is not interested in (`hidden`).
shelves = Table(
    "shelves",
    metadata,
    Column("reader_key", ForeignKey("readers.key", ondelete="CASCADE"), primary_key=True),
    Column("book_key", Integer, primary_key=True, index=True),
    Column("shelf", Text, nullable=False),
)

# Imported rows of books that we do not have. They become ratings, or go on a shelf, when the book arrives.
waiting_ratings = Table(
    "waiting_ratings",
    metadata,
    Column("reader_key", ForeignKey("readers.key", ondelete="CASCADE"), primary_key=True),
    Column("title", Text, primary_key=True),
    Column("authors", Text, primary_key=True),  # one to a line, as are the ISBNs
    Column("isbns", Text, nullable=False),
    Column("goodreads_id", Text),
    Column("stars", Float),
    Column("liked", Boolean),  # null for a book that was not opened
    Column("shelf", Text),
)

deleted_readers = Table(
    "deleted_readers",
    metadata,
    Column("salt", Text, primary_key=True),  # the same in every row
    Column("digest", Text, primary_key=True),  # of the name that a reader of `local` had
)

# Loaded books that users have deleted, as their files had them.
deleted_books = Table(
    "deleted_books",
    metadata,
    Column("key", Integer, primary_key=True, autoincrement=False),  # the one that it had
    Column("id", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("authors", JSON, nullable=False),
)

withdrawn_ratings = Table(
    "withdrawn_ratings",
    metadata,
    Column("reader_key", ForeignKey("readers.key", ondelete="CASCADE"), primary_key=True),
    Column("book_key", Integer, primary_key=True),
)

# Times are seconds since 1970. The large columns come after those that the queue reads most.
jobs = Table(
    "jobs",
    metadata,
    Column("key", COUNTER, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("owner", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("lane", Text, nullable=False),
    Column("time_limit", Float),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),  # a hash of the request that came with that key
    Column("attempt", Integer, nullable=False),  # rises with each claim, which shuts out the earlier holder
    Column("crashes", Integer, nullable=False),
    Column("holder", Text),
    Column("lease_until", Float),
    Column("created_at", Float, nullable=False),
    Column("started_at", Float),
    Column("ended_at", Float, index=True),
    Column("progress", JSON(none_as_null=True)),
    Column("error", JSON(none_as_null=True)),
    Column("request", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("row_bytes", BigInteger),
    Column("input_bytes", BigInteger),  # null if it has no such files, as is the next
    Column("output_bytes", BigInteger),
    Column("max_storage_bytes", BigInteger),  # the limit of the key that asked for it
    UniqueConstraint("owner", "idempotency_key"),
    Index("ix_jobs_sizes", "owner", "row_bytes", "input_bytes", "output_bytes"),
    Index(None, "state", "lane"),
    sqlite_autoincrement=True,
)

datasets = Table(
    "datasets",
    metadata,
    Column("key", COUNTER, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("owner", Text, nullable=False, index=True),
    Column("bytes", BigInteger, nullable=False),
    Column("created_at", Float, nullable=False),
    Column("description", JSON, nullable=False),
    Column("folder", Text),  # null if it has no files of ours
    Column("name", Text),  # that of the description, in Unicode's composed form
    Column("model_folder", Text),  # of its model of offers, once that is fitted
    Index(None, "owner", "name", "key"),
    sqlite_autoincrement=True,
)

# The data sets that 0.1.0 made from the ratings, which name readers. One that is deleted may still have jobs.
named_datasets = Table(
    "named_datasets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),  # SHA-256; a key is random, so a slow hash would add nothing
    Column("name", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("max_rate", BigInteger),
    Column("max_queued_jobs", BigInteger),
    Column("max_storage_bytes", BigInteger),
    Column("created_at", Float, nullable=False),
    Column("revoked_at", Float),
)


def is_indexable(text: str) -> bool:
    """Whether PostgreSQL can index the text. SQLite takes more, but such a store could then never move."""
    return "\0" not in text and len(text.encode()) <= LONGEST_INDEXED_BYTES


def check_indexable(text: str, what: str) -> None:
    if not is_indexable(text):
        raise InvalidError(
            f"{what} {quoted(text)} has a NUL character, or more than {LONGEST_INDEXED_BYTES:,} bytes. Mend it.",
            code="unstorable_value",
        )
