"""What making a backup and restoring one share."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from service.settings import Settings
from service.store import copying, folders
from service.store.database import Database

FORMAT_VERSION = 1
MANIFEST, DATABASE = "lockedroom-backup.json", "lockedroom.db"

_IN_USE = "in-use.lock"


class Contents(NamedTuple):
    counts: dict[str, int]
    warnings: list[str]

    @classmethod
    def of(cls, database: Database, warnings: list[str]) -> "Contents":
        with database.connect() as connection:
            return cls(copying.counts(connection), warnings)


def is_empty(database: Database) -> bool:
    return not any(Contents.of(database, []).counts.values())


@contextlib.contextmanager
def scratch_home(settings: Settings, within: Path) -> Iterator[Settings]:
    """The settings of a store that lasts as long as the block."""
    within.mkdir(folders.HOME_MODE, parents=True, exist_ok=True)
    _remove_abandoned(within)
    with tempfile.TemporaryDirectory(prefix=folders.SCRATCH, dir=within) as folder, FileLock(Path(folder) / _IN_USE):
        yield settings.model_copy(update={"home": Path(folder), "database_url": None, "files_url": None})


def _remove_abandoned(within: Path) -> None:
    """What a killed process left. A folder gets its database only after it is locked."""
    for database in within.glob(f"{folders.SCRATCH}*/{DATABASE}"):
        with contextlib.suppress(OSError), FileLock(database.with_name(_IN_USE), timeout=0):
            shutil.rmtree(database.parent)
