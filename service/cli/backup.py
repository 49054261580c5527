"""lockedroom backup, and lockedroom restore"""

import contextlib
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from service.cli.terminal import note, say, showing_progress

if TYPE_CHECKING:
    from service.backups.archive import Contents


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def backup(file: Path) -> None:
    """Write all that is stored to FILE, a zip file, or to a new one if FILE is a folder. The service may be running."""
    from service.backups.archive import is_empty
    from service.backups.making import back_up
    from service.settings import read_settings
    from service.store.database import Database

    settings, file = read_settings(), _dated(file, "lockedroom") if file.is_dir() else file
    with contextlib.closing(Database(settings)) as database, showing_progress() as progress:
        if is_empty(database):
            place = "at LOCKEDROOM_DATABASE_URL" if settings.database_url else f"in {settings.home}"
            raise click.ClickException(f"Nothing is stored {place}. Are the settings those of the service?")
        contents = back_up(settings, database, file, progress)
    _say_contents(f"Wrote {file}", contents)
    if contents.warnings:  # a scheduled backup has nobody to read them
        raise click.ClickException("The backup lacks those files.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--no-backup", is_flag=True, help="Do not first write what is stored now to a backup in the home.")
def restore(file: Path, no_backup: bool) -> None:
    """Put a backup in place of what is stored. The service may be running, and keys that were revoked stay so."""
    from service.backups import making, restoring
    from service.backups.archive import is_empty
    from service.settings import read_settings
    from service.store.database import Database

    settings = read_settings()
    with (
        showing_progress() as progress,
        restoring.unpacked(settings, file, progress) as unpacked,
        contextlib.closing(Database(settings)) as database,
    ):
        if not (no_backup or is_empty(database)):
            earlier = _dated(settings.home, "before-restore")
            making.back_up(settings, database, earlier, progress)
            note(f"What was stored until now is in {earlier}")
        contents = restoring.restore(settings, database, unpacked, progress)
    _say_contents(f"Restored {file}", contents)


def _dated(folder: Path, name: str) -> Path:
    while (path := folder / f"{name}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}.zip").exists():
        time.sleep(0.2)
    return path


def _say_contents(done: str, contents: "Contents") -> None:
    say(f"{done}. " + ", ".join(f"{name}: {count:,}" for name, count in contents.counts.items()).capitalize() + ".")
    for warning in contents.warnings:
        note(warning)
