"""The jobs that make a data set: from uploaded files, or from the ratings."""

import dataclasses
from typing import Any

import numpy as np

from lockedroom import budget
from lockedroom.errors import InvalidError
from mining.baskets.construction import from_pairs
from mining.baskets.reading import read_baskets
from service.books.library import provenance_of
from service.datasets import storage
from service.jobs.attempt import JobAttempt
from service.store import books, loads
from service.store.database import Database
from service.store.datasets import DatasetRow

UPLOAD, SNAPSHOT = "upload", "ratings-snapshot"
FILES = ("file", "hierarchy", "attributes")


def upload(attempt: JobAttempt) -> dict[str, Any]:
    """Make a data set from uploaded files. The request has the `options` of reading, and the file's `name`.

    If it has a `dataset`, the files extend that one. A name is looked up only now, so that queued files add up.
    """
    request, extended, origin = attempt.job.request, None, {}
    if "dataset" in request:
        old = extendable(attempt.resources.database, attempt.job.owner, request["dataset"])
        of_old = attempt.job._replace(request={"dataset": old.id})
        extended, origin = storage.baskets_of(dataclasses.replace(attempt, job=of_old)), {"extends": old.id}
    budget.current().begin("reading")
    files: dict[str, Any] = {name: attempt.inputs / name for name in FILES if (attempt.inputs / name).exists()}
    limit = attempt.resources.settings.max_file_bytes
    baskets = read_baskets(files.pop("file"), extends=extended, **request["options"], **files, max_bytes=limit)
    return storage.stage(attempt, baskets) | origin | {"name": request["name"]}


def extendable(database: Database, owner: str, id_or_name: str) -> DatasetRow:
    """The data set that `extends` means."""
    old = storage.get(database, owner, id_or_name)
    if old.folder is None:
        raise InvalidError(
            "extends: Spark reads this data set in place. Add the files there, and make a new one from its location.",
            code="not_extendable",
        )
    return old


def snapshot(attempt: JobAttempt) -> dict[str, Any]:
    """Make a data set from the ratings: a basket of liked books for each loaded reader and each of the owner's."""
    budget.current().begin("reading the ratings")
    with attempt.resources.database.read() as connection:
        stored, provenance = books.catalogue(connection), provenance_of(connection)
        ratings = loads.read_ratings(connection, [load.key for load in loads.live(connection)], [attempt.job.owner])
    liked = ratings.where(ratings.liked())
    if not len(liked.book):
        raise InvalidError("No reader has liked a book yet. Load or enter ratings first.", code="no_ratings")
    reader_keys, records = np.unique(liked.reader, return_inverse=True)
    baskets = from_pairs(
        records,
        anonymous_ids(len(reader_keys)),
        np.searchsorted([each.key for each in stored], liked.book),
        [each.book.title for each in stored],
        codes=[each.book.id for each in stored],
    )
    warnings = [provenance["notice"]] if "notice" in provenance else []
    baskets = dataclasses.replace(baskets, reading={"layout": "long", "provenance": provenance}, warnings=warnings)
    description = storage.stage(attempt, baskets)
    del description["provenance"]
    return {**description, **provenance, "name": attempt.job.request["name"]}


def anonymous_ids(count: int) -> list[str]:
    """Ids for readers' baskets. A data set outlasts its readers, so it names none; no reader's name has a slash."""
    return [f"reader/{number}" for number in range(1, count + 1)]
