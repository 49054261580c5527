"""Keeps the catalogue and its fitted model in memory, and current with the database."""

import contextlib
import secrets
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NotRequired

import numpy as np
from typing_extensions import TypedDict

from lockedroom.errors import LockedroomError, NotFoundError, UnavailableError, quoted
from mining.recommend.book import Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.model import Model
from mining.recommend.pipeline import Pipeline
from mining.recommend.ratings import Ratings
from mining.recommend.tuning import Tuning
from service.books.guide import BookGuide
from service.settings import Settings, read_settings
from service.store import books, folders, loads, owners, revisions
from service.store.database import Connection, Database
from service.store.files import Files
from service.store.revisions import Revisions

SIMULATED_NOTICE = "The readers behind this answer are simulated. Load real ratings with: lockedroom load --goodbooks"

_ONLY_WEIGHTED = "-weighted"  # in the name of a model that has no classic rules
_FEW_RATINGS = 200_000  # fitting these a second time takes less than compiling the miner


class Provenance(TypedDict):
    """What an answer rests on."""

    simulated: bool
    notice: NotRequired[str]
    credit: NotRequired[str]


@dataclass(frozen=True)
class Snapshot:
    """An immutable view of the catalogue and its model. After a change, a newer one takes its place."""

    pipeline: Pipeline
    guide: BookGuide
    keys: list[int]  # each book's key in the store, by position
    position_of_key: dict[int, int]
    provenance: Provenance
    books_revision: int
    model_file: str | None

    def edited(self, edits: Mapping[int, Book], model: Model, books_revision: int) -> "Snapshot":
        """Return a snapshot with this model, and with these books (in order of key) rewritten or added."""
        keys, positions = self.keys, self.position_of_key
        if added := [key for key in edits if key not in positions]:
            keys, positions = keys + added, positions | {key: at for at, key in enumerate(added, len(keys))}
        changes = {positions[key]: book for key, book in edits.items()}
        pipeline = self.pipeline.edited(changes, model)
        guide = self.guide.edited(pipeline, changes)
        return Snapshot(pipeline, guide, keys, positions, self.provenance, books_revision, self.model_file)

    def ids_of(self, keys: Iterable[int]) -> dict[int, str]:
        return {key: self.pipeline.catalogue.books[self.position_of_key[key]].id for key in keys}

    def position(self, book_id: str) -> int:
        try:
            return self.pipeline.catalogue.position[book_id]
        except KeyError:
            raise book_not_found(book_id) from None


def book_not_found(book_id: str) -> NotFoundError:
    return NotFoundError(
        f"There is no book with the id {quoted(book_id)}. Find ids with /api/v1/books?q=TITLE.", code="book_not_found"
    )


class Library:
    """Gives each request the current `Snapshot`, and refits the model when the ratings have changed.

    The processes of a service agree through the one row of the table `library`, which holds the revision numbers and
    the model's file name.

    A command that will not use `method=confidence` says `only_weighted`. Its first fit of a few ratings then leaves
    out the classic rules, and need not compile the miner. For any other process, such a model is as good as none.
    """

    def __init__(self, settings: Settings, database: Database, *, only_weighted: bool = False) -> None:
        self.settings = settings
        self.database = database
        self._only_weighted = only_weighted
        self._files = Files(settings)
        self._model_suffix = f"-min{settings.min_readers}"  # a model's name says which min_readers it has
        self._snapshot: Snapshot | None = None
        self._refreshing = threading.Lock()
        self._editing = threading.Lock()  # apart, so that an edit does not wait while a model is read

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """The lock, across processes and hosts, that each load, fit and restore holds."""
        return self.database.locked("library")

    def current(self) -> Snapshot:
        """A snapshot with the latest books. Its model may be a few seconds behind the ratings."""
        state, cached = self._usable(revisions.latest(self.database)), self._snapshot
        if cached is not None:
            same_books = cached.books_revision == state.books_revision
            # Between a load and its fit, the old books and their model go on serving.
            if state.model_file is None or (same_books and cached.model_file == state.model_file):
                return cached
            edited = cached if same_books else self._with_edits()
            if edited and (edited.model_file == state.model_file or self._refreshing.locked()):
                return edited
        with self._refreshing:
            while (snapshot := self._refreshed()) is None:
                self.refit(even_if_current=True)
            self._snapshot = snapshot
            return snapshot

    def is_stale(self) -> bool:
        """Whether the ratings, the books or `min_readers` have changed since the last fit."""
        state = self._usable(revisions.latest(self.database))
        return state.model_revision != state.revision or not (state.model_file or "").endswith(self._model_suffix)

    def refit(self, *, even_if_current: bool = False) -> None:
        """Fit the model to the ratings as they are now, and publish it to every process."""
        with self.locked():
            if not (self.is_stale() or (even_if_current and self._refreshed() is None)):
                return
            with self.database.read() as connection:
                revision = revisions.current(connection).revision
                (catalogue, ratings), keys = stored_ratings(connection), books.keys(connection)
            name = self.fit(catalogue, ratings, keys)
            with self.database.write() as connection:
                revisions.publish_model(connection, name, revision)
            for older in self._files.entries(folders.MODELS) - {name}:
                self._files.remove(folders.of_model(older))

    def fit(self, catalogue: Catalogue, ratings: Ratings, keys: list[int]) -> str:
        """Fit a model and store its file, with its books' keys. Returns the name to publish it by."""
        from mining.recommend.fitting import fit_model  # a process that only answers is spared SciPy and the miner

        only_weighted = self._only_weighted and len(ratings.book) <= _FEW_RATINGS and not self._has_whole_model()
        tuning = Tuning(min_readers=self.settings.min_readers)
        model = fit_model(ratings, catalogue, tuning, only_weighted=only_weighted)
        name = secrets.token_hex(8) + (_ONLY_WEIGHTED if only_weighted else "") + self._model_suffix
        folder = self._files.path(folders.of_model(name))
        try:
            folder.mkdir(parents=True)
            model.save(folder / folders.MODEL_FILE, {"keys": keys})
            self._files.commit(folders.of_model(name))
        except OSError as error:
            self._files.remove(folders.of_model(name))
            raise UnavailableError(
                f"The model cannot be saved: {error.strerror}.", code="storage_unavailable"
            ) from error
        return name

    def _has_whole_model(self) -> bool:
        """Whether the store's model has all its rules. A server may be answering from it, so the next must too."""
        name = revisions.latest(self.database).model_file
        return name is not None and _ONLY_WEIGHTED not in name

    def _usable(self, state: Revisions) -> Revisions:
        """The state, without a model that lacks rules which this process may need."""
        lacks_rules = _ONLY_WEIGHTED in (state.model_file or "") and not self._only_weighted
        return state._replace(model_file=None) if lacks_rules else state

    def _with_edits(self) -> Snapshot | None:
        """The last snapshot plus the books edited since. None if the whole catalogue must be read again."""
        with self._editing:
            if (cached := self._snapshot) is None:
                return None
            with self.database.read() as connection:
                revision, edits = revisions.current(connection).books_revision, _edits_since(connection, cached)
            if not edits:
                return None if edits is None else cached
            snapshot = cached.edited(edits, cached.pipeline.model, revision)
            if self._snapshot is cached:
                self._snapshot = snapshot
            return snapshot

    def _refreshed(self) -> Snapshot | None:
        """Build a current snapshot, reusing what is unchanged in the last. None if there is no usable model."""
        cached = self._snapshot
        with self.database.read() as connection:
            state = self._usable(revisions.current(connection))
            if state.model_file is None:
                return None
            if cached and (cached.books_revision, cached.model_file) == (state.books_revision, state.model_file):
                return cached
            edits = _edits_since(connection, cached) if cached else None
            stored = books.catalogue(connection) if edits is None else []
            provenance = provenance_of(connection)
        if cached and cached.model_file == state.model_file:
            model, model_keys = cached.pipeline.model, cached.keys
        else:
            try:
                model, notes = Model.load(self._files.fetch(folders.of_model(state.model_file)) / folders.MODEL_FILE)
            except UnavailableError:
                raise
            except (OSError, LockedroomError):
                return None  # the file is only derived from the ratings, so it is fitted again
            model = model.with_min_readers(self.settings.min_readers)  # it may be from before the setting was raised
            model_keys = notes["keys"]
        # A model knows books by position, so those that were deleted since its fit must leave it too.
        if cached and edits is not None:
            model = model.of_books(np.isin(model_keys, [*cached.keys, *edits]))
            return replace(cached.edited(edits, model, state.books_revision), model_file=state.model_file)
        model = model.of_books(np.isin(model_keys, [each.key for each in stored]))
        pipeline = Pipeline(Catalogue([each.book for each in stored]), model.extended(len(stored)))
        guide, positions = BookGuide(pipeline), {each.key: position for position, each in enumerate(stored)}
        if cached:  # a running service
            guide.prepare()
        return Snapshot(pipeline, guide, list(positions), positions, provenance, state.books_revision, state.model_file)


@contextlib.contextmanager
def opened_library(*, only_weighted: bool = False) -> Iterator[Library]:
    """The library that the settings name, for a command that runs no jobs."""
    settings = read_settings()
    with contextlib.closing(Database(settings)) as database:
        yield Library(settings, database, only_weighted=only_weighted)


def _edits_since(connection: Connection, cached: Snapshot) -> dict[int, Book] | None:
    keys = revisions.edited_since(connection, cached.books_revision)
    return None if keys is None else books.with_keys(connection, keys)


def stored_ratings(connection: Connection) -> tuple[Catalogue, Ratings]:
    """The catalogue, and the loaded and the shared ratings, with books by position and readers by key."""
    stored = books.catalogue(connection)
    live = loads.live(connection)
    # Real readers never mix with simulated ones.
    if simulated := [load.key for load in live if load.simulated]:
        ratings = loads.read_ratings(connection, simulated)
    else:
        ratings = loads.read_ratings(connection, [load.key for load in live], owners.shared(connection))
    ratings = ratings.where(ratings.stars != loads.UNFINISHED)
    positions = np.searchsorted([each.key for each in stored], ratings.book).astype(np.int32)
    return Catalogue([each.book for each in stored]), ratings._replace(book=positions)


def provenance_of(connection: Connection) -> Provenance:
    """Whether the loaded ratings are simulated, and the credit that they require."""
    live = loads.live(connection)
    provenance: Provenance = {"simulated": any(load.simulated for load in live)}
    if provenance["simulated"]:
        provenance["notice"] = SIMULATED_NOTICE
    if credits := dict.fromkeys(load.credit for load in live if load.credit):
        provenance["credit"] = " ".join(credits)
    return provenance
