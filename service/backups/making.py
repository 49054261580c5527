"""Makes a backup while the service runs."""

import contextlib
import json
import os
import zipfile
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from runtime.errors import InvalidError, UnavailableError
from service.backups.archive import DATABASE, FORMAT_VERSION, MANIFEST, Contents, scratch_home
from service.books.delivery import Progress, no_progress
from service.settings import Settings
from service.store import copying, folders
from service.store.database import Database
from service.store.files import Files, sync
from service.store.holdings import holdings, id_in


def back_up(settings: Settings, database: Database, path: Path, progress: Progress = no_progress) -> Contents:
    """The file appears whole or not at all. It replaces only an earlier backup, and only if no file is missing."""
    _check_destination(path)
    try:
        with scratch_home(settings, path.parent) as scratch:
            partial = scratch.home / "backup.zip"
            partial.touch(0o600)
            with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
                with contextlib.closing(Database(scratch)) as copy:
                    progress("Copying the database", 0, None)
                    with database.read() as source, copy.write(durable=False) as target:
                        copying.replace_content(source, target, copy)
                        copying.merge_keys(source, target)
                    lost = _add_folders(archive, Files(settings), database, copy, progress)
                    contents = Contents.of(copy, [f"{name} is missing, here as in the store." for name in lost])
                archive.write(scratch.home / DATABASE, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
                made = {"lockedroom": version("lockedroom"), "created_at": datetime.now(UTC).isoformat()}
                archive.writestr(MANIFEST, json.dumps({"format_version": FORMAT_VERSION, **made, "lost": lost}))
            if lost and _is_backup(path):
                raise UnavailableError(
                    f"{lost[0]} is missing from the store, so {path} stays as it was. "
                    "Check LOCKEDROOM_HOME and LOCKEDROOM_FILES_URL, or choose another name.",
                    code="storage_unavailable",
                )
            sync(partial)
            partial.replace(path)
        sync(path.parent)
    except OSError as error:
        raise UnavailableError(
            f"The backup cannot be written to {path}: {error.strerror or error}.", code="storage_unavailable"
        ) from error
    return contents


def _check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise InvalidError(f"There is no folder {path.parent}. Make it first.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or _is_backup(path))):
        raise InvalidError(f"{path} exists, and is not a backup. Choose another name.")


def _is_backup(path: Path) -> bool:
    with contextlib.suppress(FileNotFoundError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return False


def _add_folders(
    archive: zipfile.ZipFile, files: Files, live: Database, copy: Database, progress: Progress
) -> list[str]:
    """Returns those that are named by a row, and yet are not there.

    A folder is deleted only after its row has changed. So one whose row still names it afterwards was copied whole,
    and for any other, the copy gets the row as it is now.
    """
    tried: set[str] = set()
    absent: set[str] = set()
    while wanted := sorted(_named_in(copy) - tried):
        for done, name in enumerate(wanted):
            progress("Copying files", done, len(wanted))
            if not _add_folder(archive, files, name):
                absent.add(name)
        tried.update(wanted)
        with live.read() as source, copy.write(durable=False) as target:
            copying.refresh(source, target, copy, set(map(id_in, set(wanted) - holdings(source).whole)))
    return sorted(absent & _named_in(copy))


def _named_in(database: Database) -> set[str]:
    with database.read() as connection:
        return holdings(connection).whole


def _add_folder(archive: zipfile.ZipFile, files: Files, name: str) -> bool:
    is_borrowed = files.remote is not None and not files.path(name).exists()
    try:
        for entry in list(os.scandir(files.fetch(name))):
            if entry.is_file() and not entry.name.startswith((".", folders.SORTED_COPY)):
                archive.write(entry.path, f"{name}/{entry.name}")
    except FileNotFoundError:
        return False
    finally:
        if is_borrowed:
            files.drop_copy(name)
    return True
