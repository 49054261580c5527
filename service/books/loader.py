"""Loads a catalogue and ratings into the store, all or nothing: they are checked, staged, and made live in one step."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lockedroom.arrays import Flags, Ints
from lockedroom.errors import InvalidError, UnavailableError, quoted
from mining.recommend.indexes import NONE
from mining.recommend.ratings import Ratings
from mining.recommend.rows import RatingRows
from service.books.editing import without_deleted
from service.books.import_matching import adopt_waiting, find_waiting
from service.books.inferred_deletions import note_deletions
from service.books.library import Library
from service.books.load_input import LoadInput
from service.books.reconciliation import books_to_add, merge_book, positions_among, reconcile
from service.progress import Progress, no_progress
from service.store import books, deletions, loads, readers, revisions
from service.store.books import StoredBook
from service.store.database import Connection, in_chunks
from service.store.tables import LOCAL_OWNER

_NO_KEY = -1  # of a book that is not staged yet


@dataclass
class LoadReport:
    """What a load changed, and what it left out."""

    changed: bool = False
    books_added: int = 0
    books_updated: int = 0
    books_removed: int = 0
    readers: int = 0
    ratings_added: int = 0
    ratings_updated: int = 0
    ratings_skipped: int = 0
    credit: str | None = None
    notes: list[str] = field(default_factory=list)


def load(
    library: Library,
    load_input: LoadInput,
    *,
    replace: bool = False,
    undelete: bool = False,
    progress: Progress = no_progress,
) -> LoadReport:
    """Add the input to what is stored; with `replace`, put it in place of what earlier loads brought.

    What users entered, edited and deleted stays so. With `undelete`, their deletions are forgotten.
    """
    progress("Comparing with what is stored", 0, None)
    with library.locked():
        loads.sweep(library.database)  # what a killed load left behind
        report = _Loader(library, load_input, replace, undelete, progress).run()
        loads.sweep(library.database, overridden=report.ratings_updated > 0)
        progress("Fitting the model", 0, None)
        library.refit()
    return report


class _Loader:
    """One load. The constructor compares the input with the store, and `run` stages it and makes it live."""

    def __init__(
        self, library: Library, load_input: LoadInput, replace: bool, undelete: bool, progress: Progress
    ) -> None:
        self.database = library.database
        self.load_input = load_input
        self.replace = replace
        self.undelete = undelete
        self.progress = progress
        self.origin: books.Origin = "sample" if load_input.simulated else "loaded"
        self.fingerprint = load_input.fingerprint() + ("+replace" if replace else "")
        self.report = LoadReport(credit=load_input.credit, notes=list(load_input.notes))

        with self.database.read() as connection:
            self.start = revisions.current(connection)
            self.stored = books.catalogue(connection)
            live = loads.live(connection)
            deleted = [] if undelete else deletions.of_books(connection)
        self.untracked = [each for each in live if each.untracked is not None and not undelete]
        brings_ratings = load_input.ratings is not None
        self.dropped = [each for each in live if replace or (each.simulated and brings_ratings)]
        self.kept = [each for each in live if each not in self.dropped]

        self.incoming = load_input.books or []
        if load_input.books is None and load_input.ratings:
            self.incoming = books_to_add(self.stored, load_input.ratings)
        self.incoming = without_deleted(self.incoming, deleted, self.report.notes)
        replaces_books = replace and load_input.books is not None
        self.reconciled = reconcile(self.stored, self.incoming, load_input.successors, replacing=replaces_books)
        pairs = list(zip(self.incoming, self.reconciled.same, strict=True))
        self.new = [book for book, held in pairs if held is None]
        self.arriving = [
            merge_book(held, book, self.origin, load_input.unstated, replacing=replace)
            if held
            else StoredBook(_NO_KEY, self.origin, book)
            for book, held in pairs
        ]
        matched = [(held, now) for held, now in zip(self.reconciled.same, self.arriving, strict=True) if held]
        self.rewritten = [now for held, now in matched if held != now]
        self.updated = sum(held.book != now.book or held.origin == "sample" for held, now in matched)

    def run(self) -> LoadReport:
        is_repeated = self.fingerprint in (self.start.last_load, f"{self.start.last_load}".removesuffix("+replace"))
        if is_repeated and not (self.undelete or self.untracked):
            return self.report
        future, ratings = self.arriving + self.reconciled.untouched, self.load_input.ratings
        found = self._found_ratings(future, ratings) if ratings else None
        if found and self.untracked:
            by_key = found._replace(book=np.array([each.key for each in future], np.int32)[found.book])
            note_deletions(self.database, self.untracked, self.load_input, self.reconciled.same, by_key)
        with self.database.write() as connection:
            load_key = loads.begin(connection, simulated=self.load_input.simulated, credit=self.load_input.credit)
        new_keys = self._stage_books()
        unclaimed = iter(new_keys)
        keys = [next(unclaimed) if each.key == _NO_KEY else each.key for each in future]

        with self.database.connect() as connection:
            held = loads.read_ratings(connection, [each.key for each in self.kept], [LOCAL_OWNER])
            entered = loads.read_ratings(connection, [], [LOCAL_OWNER])
        rated = set(np.unique(held.book).tolist())
        if found and ratings:
            staged = self._by_keys(found, ratings.readers, np.array(keys, np.int32))
            rated.update(np.unique(staged.book).tolist())
            self._stage_ratings(load_key, self._not_withdrawn(staged, entered), held, entered)

        report = self.report
        report.books_added, report.books_updated = len(self.new), self.updated
        report.changed = bool(
            self.new or self.updated or self.dropped or report.ratings_added or report.ratings_updated
        )
        if overruled := sum(each.as_loaded not in (None, each.book) for each in self.arriving):
            report.notes.append(f"{overruled:,} books that were edited through the API keep their edits.")
        waiting_matches = find_waiting(self.database, [each.book for each in self.arriving]) if report.changed else {}
        self.progress("Switching", 0, None)  # the last moment at which a cancellation leaves nothing behind
        with self.database.write() as connection:
            if revisions.current(connection).books_revision != self.start.books_revision:
                raise UnavailableError("A book was edited during the load, so nothing was loaded. Run it again.")
            if self.undelete:
                deletions.forget_local(connection)
                loads.set_tracked(connection)
            if report.changed:
                self._switch(connection, load_key, new_keys, rated)
                adopt_waiting(connection, waiting_matches, keys)
            else:  # at most, the file's version of an edited field has changed
                books.rewrite(connection, self.rewritten, keep_ids=True)
        return report

    def _found_ratings(self, future: Sequence[StoredBook], ratings: RatingRows) -> Ratings:
        """The ratings of books that will be in the catalogue, by their position in it."""
        positions = positions_among(future, ratings)[ratings.rows.book]
        unknown = positions == NONE
        examples = ", ".join(quoted(ratings.references[code]) for code in np.unique(ratings.rows.book[unknown])[:3])
        if unknown.all():
            raise InvalidError(
                f"None of the rated books ({examples}) is in the catalogue. "
                "Give the catalogue that goes with these ratings, with --books.",
                code="unknown_book",
            )
        if unknown.any():
            self.report.ratings_skipped = int(unknown.sum())
            self.report.notes.append(
                f"{unknown.sum():,} ratings are of books that are not in the catalogue, such as {examples}, "
                "and were skipped."
            )
        return ratings.rows._replace(book=positions).where(~unknown)

    def _stage_books(self) -> list[int]:
        """Write the new books without ids, which keeps them invisible, and return their keys."""
        keys: list[int] = []
        for chunk in in_chunks(self.new, 2000):
            with self.database.write() as connection:
                keys += books.stage(connection, chunk, self.origin)
            self.progress("Storing books", len(keys), len(self.new))
        return keys

    def _by_keys(self, found: Ratings, names: Sequence[str], book_keys: Ints) -> Ratings:
        """Translate the ratings to the store's keys for readers and books. Deleted readers are left out."""
        reader_keys = np.zeros(len(names), np.int32)
        used = np.unique(found.reader).tolist()
        for chunk in in_chunks(used):
            with self.database.write() as connection:
                own = [names[code] for code in chunk]
                deleted = set() if self.undelete else deletions.deleted_among(connection, own)
                wanted = [code for code in chunk if names[code] not in deleted]
                own = [names[code] for code in wanted]
                reader_keys[wanted] = readers.keys_of(connection, LOCAL_OWNER, own, entered=False)
        self.report.readers = int(np.count_nonzero(reader_keys))
        if gone := len(used) - self.report.readers:
            self.report.notes.append(f"{gone:,} readers were deleted, and stay out unless you give --undelete.")
            found = found.where(reader_keys[found.reader] > 0)
        staged = Ratings(reader_keys[found.reader], book_keys[found.book], found.stars).best_of_each_pair()
        if repeats := len(found.book) - len(staged.book):
            self.report.notes.append(f"{repeats:,} rows repeat a reader and a book; the last with stars counts.")
        return staged

    def _not_withdrawn(self, staged: Ratings, entered: Ratings) -> Ratings:
        with self.database.connect() as connection:
            withdrawn = set() if self.undelete else deletions.withdrawn(connection)
        if not withdrawn:
            return staged
        reader, book = np.array(sorted(withdrawn), np.int32).T
        is_gone = _look_up(Ratings(reader, book, np.zeros(len(book))), staged)[0] & ~_look_up(entered, staged)[0]
        if gone := np.count_nonzero(is_gone):
            self.report.notes.append(f"{gone:,} ratings were withdrawn, and stay out unless you give --undelete.")
        return staged.where(~is_gone)

    def _stage_ratings(self, load_key: int, staged: Ratings, held: Ratings, entered: Ratings) -> None:
        """Write the ratings that differ from the stored ones, except where a user entered their own."""
        is_held, stars = _look_up(held, staged)
        is_same = is_held & np.isclose(stars, staged.stars, rtol=0, atol=1e-3, equal_nan=True)
        is_same |= is_held & np.isnan(staged.stars)  # a purchase says less than the stars that are stored
        is_entered = _look_up(entered, staged)[0]
        wanted = ~is_same & ~is_entered
        self.report.ratings_added = int(np.count_nonzero(wanted & ~is_held))
        self.report.ratings_updated = int(np.count_nonzero(wanted & is_held))
        if overruled := np.count_nonzero(is_entered & ~is_same):
            self.report.notes.append(f"{overruled:,} ratings that were entered through the API stand as entered.")
        total = int(wanted.sum())
        loads.stage_ratings(
            self.database, load_key, staged.where(wanted), lambda done: self.progress("Storing ratings", done, total)
        )

    def _switch(self, connection: Connection, load_key: int, new_keys: Sequence[int], rated: set[int]) -> None:
        """Make the staged books and ratings live, and retire what they replace, in the caller's transaction."""
        revisions.note_load(connection, self.fingerprint)
        deletions.unstage_withdrawn(connection, load_key)
        rated |= loads.books_with_entered_ratings(connection)
        rated |= {each.key for each in self.stored if each.origin == "entered" or each.edited}  # users' work
        outgoing = [each.key for each in self._outgoing() if each.key not in rated]
        renamed = {each.key: f"{each.book.id}~{each.key}" for each in self.reconciled.displaced if each.key in rated}
        books.rewrite(connection, self.rewritten, keep_ids=False)
        books.set_ids(connection, {**dict.fromkeys(outgoing), **renamed})
        ids = {key: book.id for key, book in zip(new_keys, self.new, strict=True)}
        books.set_ids(connection, ids | {each.key: each.book.id for each in self.rewritten})
        loads.set_live(connection, [each.key for each in self.dropped], False)
        loads.set_live(connection, [load_key], True)
        if self.load_input.credit:
            loads.renew_credit(connection, self.load_input.credit)

        self.report.books_removed = len(outgoing)
        if any(each.simulated for each in self.dropped):
            self.report.notes.append("The simulated readers are gone.")
        if renamed:
            self.report.notes.append(
                f"{len(renamed):,} books had ids that now name other books. They keep their ratings "
                f"under new ids, such as {quoted(next(iter(renamed.values())))}."
            )

    def _outgoing(self) -> list[StoredBook]:
        """The books that go, unless someone has rated them."""
        has_own_catalogue = bool(self.incoming) or any(each.origin == "loaded" for each in self.stored)
        origins = {"loaded"} if self.replace and self.load_input.books else set()
        if has_own_catalogue and not any(each.simulated for each in self.kept):
            origins.add("sample")
        return self.reconciled.displaced + [each for each in self.reconciled.untouched if each.origin in origins]


def _look_up(held: Ratings, wanted: Ratings) -> tuple[Flags, np.ndarray]:
    """For each wanted pair of reader and book, whether `held` has it, and its stars. Both must be sorted by pair."""
    if not len(held.book):
        return np.zeros(len(wanted.book), bool), wanted.stars
    held_pairs, wanted_pairs = held.pairs(), wanted.pairs()
    rows = np.minimum(np.searchsorted(held_pairs, wanted_pairs), len(held_pairs) - 1)
    return held_pairs[rows] == wanted_pairs, held.stars[rows]
