"""What making a backup and restoring one share."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from service.settings import Settings
from service.store import copying, folders
from service.store.database import Database

FORMAT_VERSION = 1
MANIFEST, DATABASE = "lockedroom-backup.json", "lockedroom.db"


class Contents(NamedTuple):
    counts: dict[str, int]
    warnings: list[str]

    @classmethod
    def of(cls, database: Database, warnings: list[str]) -> "Contents":
        with database.connect() as connection:
            return cls(copying.counts(connection), warnings)


@contextlib.contextmanager
def scratch_home(settings: Settings, within: Path) -> Iterator[Settings]:
    """The settings of a store that lasts as long as the block."""
    within.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=folders.SCRATCH, dir=within) as folder:
        yield settings.model_copy(update={"home": Path(folder), "database_url": None, "files_url": None})
