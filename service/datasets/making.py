"""The jobs that make a data set: from uploaded files, or from the ratings."""

import dataclasses
from typing import Any

import numpy as np

from mining.baskets.building import from_pairs
from mining.baskets.reading import read_baskets
from mining.recommend.ratings import Ratings
from runtime import budget
from runtime.errors import InvalidError
from service.books.library import provenance_of
from service.datasets import keeping
from service.jobs.task import Task
from service.store import books, loads, readers
from service.store.database import Connection
from service.store.tables import ENTERED, LOCAL_OWNER

UPLOAD, SNAPSHOT = "upload", "ratings-snapshot"
FILES = ("file", "hierarchy", "attributes")


def upload(task: Task) -> dict[str, Any]:
    """The request has the `options` of reading, and the `name` that the file had."""
    budget.current().begin("reading")
    files: dict[str, Any] = {name: task.inputs / name for name in FILES if (task.inputs / name).exists()}
    limit = task.bench.settings.max_file_bytes
    baskets = read_baskets(files.pop("file"), **task.job.request["options"], **files, max_bytes=limit)
    return keeping.stage(task, baskets) | {"name": task.job.request["name"]}


def snapshot(task: Task) -> dict[str, Any]:
    """A basket for each reader, of the books that they liked."""
    budget.current().begin("reading the ratings")
    with task.bench.database.read() as connection:
        stored, names = books.catalogue(connection), readers.names_by_key(connection, task.job.owner)
        ratings, provenance = _visible_ratings(connection, task.job.owner), provenance_of(connection)
    liked = ratings.where(ratings.liked())
    if not len(liked.book):
        raise InvalidError("No reader has liked a book yet. Load or enter ratings first.", code="no_ratings")
    reader_keys, records = np.unique(liked.reader, return_inverse=True)
    baskets = from_pairs(
        records,
        # The loaded readers' names are for their own owner alone.
        [names.get(key, f"loaded/{number}") for number, key in enumerate(reader_keys.tolist(), 1)],
        np.searchsorted([each.key for each in stored], liked.book),
        [each.book.title for each in stored],
        codes=[each.book.id for each in stored],
    )
    warnings = [provenance["notice"]] if "notice" in provenance else []
    baskets = dataclasses.replace(baskets, reading={"layout": "long", "provenance": provenance}, warnings=warnings)
    description = keeping.stage(task, baskets)
    del description["provenance"]
    return {**description, **provenance, "name": task.job.request["name"]}


def _visible_ratings(connection: Connection, owner: str) -> Ratings:
    """Those that were loaded, and those that were entered for the owner's readers."""
    loaded = [load.key for load in loads.live(connection)]
    every = loads.read_ratings(connection, [ENTERED, *loaded])
    own = every.where(np.isin(every.reader, list(readers.names_by_key(connection, owner))))
    if owner == LOCAL_OWNER:  # the loaded readers are among its own
        return own
    return Ratings._make(map(np.concatenate, zip(own, loads.read_ratings(connection, loaded), strict=True)))
