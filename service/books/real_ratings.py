"""Puts goodbooks' real ratings in place of the simulated ones, for `serve` or as a job."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from lockedroom import budget
from lockedroom.errors import InvalidError
from service.books.library import Library
from service.books.watcher import library_of
from service.jobs.attempt import JobAttempt
from service.progress import Progress
from service.store import loads
from service.store.database import Database

KIND = "load-goodbooks"


def loaded_sources(database: Database) -> set[loads.Source]:
    """Where the stored books and ratings came from."""
    with database.connect() as connection:
        return {load.source for load in loads.live(connection)}


def check_no_own_data(database: Database) -> None:
    """Refuse a store that was loaded from a user's files, whose ids for books and readers mean others in goodbooks."""
    if "own" in loaded_sources(database):
        raise InvalidError(
            "This store holds books or ratings from your own files, so goodbooks is not mixed in. "
            "To put it in their place, run: lockedroom load --goodbooks --replace",
            code="own_data_loaded",
        )


def download_and_load(library: Library, progress: Progress, scratch: Path | None = None) -> dict[str, Any]:
    """Download goodbooks into `scratch` from the address in the settings, and load it. Returns the load's report."""
    # Imported late, since nearly every start reads no file.
    from service.books.download import download_goodbooks
    from service.books.loader import load

    check_no_own_data(library.database)
    settings = library.settings
    load_input = download_goodbooks(settings.goodbooks_url, settings.max_file_bytes, progress, scratch)
    with library.locked():
        check_no_own_data(library.database)  # it may have come during the download
        return asdict(load(library, load_input, progress=progress))


def run(attempt: JobAttempt) -> dict[str, Any]:
    """The job. A load is all or nothing, and a second changes nothing, so it may be cut short and run again."""
    return download_and_load(library_of(attempt), _show_in_job, attempt.outputs)


def _show_in_job(stage: str, done: int, total: int | None) -> None:
    current = budget.current()
    current.begin(stage.lower(), total or 0)
    current.set_progress(done)
