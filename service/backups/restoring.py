"""Puts a backup in place of what is stored, while the service runs."""

import contextlib
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from runtime.errors import InvalidError, MalformedError, UnavailableError, quoted
from service.backups.archive import DATABASE, FORMAT_VERSION, MANIFEST, Contents, scratch_home
from service.books.delivery import Progress, no_progress
from service.books.library import Library, stored_ratings
from service.settings import Settings
from service.store import copying, folders, revisions
from service.store.database import Database
from service.store.files import Files
from service.store.holdings import holdings, id_in

_SQLITE = b"SQLite format 3\0"
_FOLDER = re.compile(r"(jobs|datasets)/[\w-]+(/[\w-]+)?", re.ASCII)


@dataclass(frozen=True)
class Unpacked:
    """A backup that is whole, and is brought up to this version's schema."""

    database: Database
    files: Files
    folders: set[str]
    warnings: list[str]


@contextlib.contextmanager
def unpacked(settings: Settings, path: Path, progress: Progress = no_progress) -> Iterator[Unpacked]:
    with scratch_home(settings, settings.home) as scratch:
        progress("Checking the backup", 0, None)
        lost = _extract(path, scratch.home)
        with contextlib.closing(Database(scratch)) as database:
            files = Files(scratch)
            with database.read() as connection:
                named = holdings(connection).whole
            for name in named:
                if not _FOLDER.fullmatch(name) or not (name in lost or files.path(name).is_dir()):
                    raise _damaged(path, f"it lacks {quoted(name)}")
            yield Unpacked(database, files, named - lost, [f"{name} was missing already." for name in named & lost])


def restore(settings: Settings, live: Database, backup: Unpacked, progress: Progress = no_progress) -> Contents:
    """Requests see the old content until one transaction switches to the new."""
    files, library = Files(settings), Library(settings, live)
    with library.locked(), backup.database.read() as source:
        progress("Fitting the model", 0, None)
        model = library.fit(*stored_ratings(source))
        added = {folders.of_model(model), *(name for name in backup.folders if not files.entries(name))}
        try:
            _place_folders(backup, files, progress)
            progress("Switching", 0, None)
            with live.write() as target:
                outgoing = holdings(target).whole
                copying.take_over(source, target, live, model)
        except BaseException:
            _remove_unneeded(live, files, added)
            raise
        # Again, since what ended, expired or was deleted before the switch took its files along.
        _place_folders(backup, files, progress)
    files.give_to(live.id)
    _remove_unneeded(live, files, outgoing)
    return Contents.of(live, backup.warnings)


def _remove_unneeded(live: Database, files: Files, names: set[str]) -> None:
    """By the rows as they are now: a commit can seem to fail and hold, and a job that runs again may reuse a name."""
    with live.read() as connection:
        (whole, in_work), model = holdings(connection), revisions.current(connection).model_file
    for name in names - whole:
        if id_in(name) not in in_work and id_in(name) != model:
            files.remove(name)


def _place_folders(backup: Unpacked, files: Files, progress: Progress) -> None:
    """Inputs first, as their jobs may be about to run."""
    for done, name in enumerate(sorted(backup.folders, key=lambda name: not name.endswith("/inputs"))):
        progress("Storing files", done, len(backup.folders))
        files.put(name, backup.files.path(name))


def _extract(path: Path, folder: Path) -> set[str]:
    """Returns the folders that were lost before the backup was made. Reading each file checks its CRC."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format_version"] > FORMAT_VERSION:
                raise InvalidError(f"{path} is from a newer Lockedroom. Upgrade to restore it.", code="newer_format")
            needed, free = sum(each.file_size for each in archive.infolist()), shutil.disk_usage(folder).free
            if needed > free:
                raise UnavailableError(
                    f"Unpacking the backup takes {needed:,} bytes, and {folder.parent} has {free:,} free.",
                    code="storage_unavailable",
                )
            with archive.open(DATABASE) as database:
                if database.read(len(_SQLITE)) != _SQLITE:
                    raise _damaged(path, "its database is none")
            archive.extractall(folder)
            return set(manifest["lost"])
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, NotImplementedError) as error:
        raise _damaged(path, str(error).strip('"')) from error
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise _damaged(path, "its manifest cannot be read") from error


def _damaged(path: Path, why: str) -> MalformedError:
    return MalformedError(f"{path} is not a whole backup: {why}. Nothing was changed.", code="damaged_archive")
