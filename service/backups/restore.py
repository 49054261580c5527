"""Puts a backup in place of what is stored, while the service runs."""

import contextlib
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lockedroom.errors import InvalidError, LockedroomError, MalformedError, UnavailableError, quoted
from service.backups.archive import (
    DATABASE,
    FORMAT_VERSION,
    MANIFEST,
    BackupSummary,
    extract_intact,
    referenced_folders,
    salvage,
    scratch_home,
)
from service.books.library import Library, stored_ratings
from service.datasets.anonymisation import forget_deleted_readers
from service.progress import Progress, no_progress
from service.settings import Settings
from service.store import books, database_copy, folders, jobs, owners, revisions
from service.store.checked_files import write_checksums
from service.store.database import Database
from service.store.files import Files

_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True)
class UnpackedBackup:
    """A backup whose database is whole, and is brought up to this version's schema."""

    database: Database
    files: Files
    folders: dict[str, int]  # those that its rows name, with their bytes
    damaged_datasets: list[str]  # what its data sets have lost since it was made


@contextlib.contextmanager
def unpack_backup(settings: Settings, path: Path, progress: Progress = no_progress) -> Iterator[UnpackedBackup]:
    """Unpack and check a backup in a scratch home, which lasts as long as the block."""
    with scratch_home(settings, settings.home) as scratch:
        progress("Checking the backup", 0, None)
        with _refusing(path), zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            _extract_database(archive, manifest, path, scratch.home)
            with contextlib.closing(Database(scratch)) as database:
                named = referenced_folders(database)
            extract_intact(archive, named, scratch.home)
            # 0.1.0, whose manifest has no `store_id`, did not note every file that it left out.
            promised = named.keys() - manifest["lost"] if "store_id" in manifest else set()
        files = Files(scratch)
        datasets = (salvage(name, named[name], files) for name in sorted(promised) if name.startswith(folders.DATASETS))
        with contextlib.closing(Database(scratch)) as database:
            yield UnpackedBackup(database, files, named, [each.lacking for each in datasets if each.lacking])


def check_datasets_intact(backup: UnpackedBackup, path: Path) -> None:
    """Refuse a backup with a damaged data set. Unlike a result, that cannot be computed again."""
    if backup.damaged_datasets:
        why = f"it lacks {backup.damaged_datasets[0]}, or that fails its CRC"
        raise MalformedError(f"{_damaged(path, why)} To restore the rest, give --partial.", code="damaged_archive")


def restore_backup(
    settings: Settings, live: Database, backup: UnpackedBackup, progress: Progress = no_progress
) -> BackupSummary:
    """Replace what is stored with the backup. Requests see the old content until one transaction switches."""
    files, library = Files(settings), Library(settings, live)
    with library.locked(), contextlib.ExitStack() as stack:
        with live.read() as now, backup.database.write(durable=False) as then:
            unshared = owners.keep_unshared(now, then)
        source = stack.enter_context(backup.database.read())
        warnings = [warning for name in sorted(backup.folders) if (warning := _repair_folder(backup, name, files))]
        progress("Fitting the model", 0, None)
        model = library.fit(*stored_ratings(source), books.keys(source))
        added = {folders.of_model(model), *(name for name in backup.folders if not files.entries(name))}
        try:
            _place_folders(backup, files, progress)
            progress("Switching", 0, None)
            with live.write() as target:
                outgoing = folders.references(target).written.keys() | folders.of_offer_models(target)
                database_copy.switch_to(source, target, live, model)
                jobs.restart_lifetimes(target, settings.job_lifetime)
        except BaseException:
            _remove_unneeded(live, files, added)
            raise
        # Again, since what ended, expired or was deleted before the switch took its files along.
        _place_folders(backup, files, progress, again=True)
    files.assign_to(live.id)
    _remove_unneeded(live, files, outgoing)
    forget_deleted_readers(settings, live)
    note = f"The backup shares {', '.join(map(quoted, unshared))}, whose ratings stay unshared." if unshared else None
    return BackupSummary.of(live, warnings)._replace(note=note)


def _repair_folder(backup: UnpackedBackup, name: str, files: Files) -> str | None:
    """Give a folder of the backup the files that it lacks, if the store still has them. Returns what to tell."""
    size, folder = backup.folders[name], backup.files.path(name)
    if (in_backup := salvage(name, size, backup.files)).is_whole:
        return None
    found = salvage(name, size, backup.files, files)
    filled = backup.files.path("filled")
    filled.mkdir()
    for file in found.files:
        with (filled / file.path.name).open("wb") as target:
            target.writelines(file.blocks())
    if found.checksums is not None:
        write_checksums(filled / folders.CHECKSUMS, found.checksums)
    backup.files.remove(name)
    if found.files:
        folder.parent.mkdir(parents=True, exist_ok=True)
        filled.rename(folder)
    backup.files.remove(filled.name)
    if found.is_whole:
        return f"{in_backup.lacking} is lost or damaged in the backup. The store's own copy is whole, and stays."
    return f"{found.lacking} is lost or damaged in the backup, so it is not restored."


def _remove_unneeded(live: Database, files: Files, names: set[str]) -> None:
    """Delete those of the folders that no row needs now.

    The rows are read again, as a commit can seem to fail and yet hold, and a job that runs again may reuse a name.
    """
    with live.read() as connection:
        (written, open_jobs), model = folders.references(connection), revisions.current(connection).model_file
        needed = written.keys() | folders.of_offer_models(connection)
    for name in names - needed:
        if folders.id_in(name) not in open_jobs and folders.id_in(name) != model:
            files.remove(name)


def _place_folders(backup: UnpackedBackup, files: Files, progress: Progress, *, again: bool = False) -> None:
    """Put the backup's folders in the file store. Inputs come first, as their jobs may be about to run."""
    for done, name in enumerate(sorted(backup.folders, key=lambda name: not name.endswith("/inputs"))):
        progress("Storing files", done, len(backup.folders))
        if (folder := backup.files.path(name)).is_dir():
            files.put(name, folder, trust_remote=again)


def _extract_database(archive: zipfile.ZipFile, manifest: dict[str, Any], path: Path, folder: Path) -> None:
    """Unpack the database, which checks its CRC, unless the backup is too new or the disk too full."""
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
    archive.extract(DATABASE, folder)


@contextlib.contextmanager
def _refusing(path: Path) -> Iterator[None]:
    """Turn the many errors of a damaged zip into one."""
    try:
        yield
    except LockedroomError:
        raise
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise _damaged(path, "its manifest cannot be read") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, RuntimeError, ValueError) as error:
        raise _damaged(path, str(error).strip('"')) from error


def _damaged(path: Path, why: str) -> MalformedError:
    return MalformedError(f"{path} is not a whole backup: {why}. Nothing was changed.", code="damaged_archive")
