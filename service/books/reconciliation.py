"""Matches a load's books to the stored ones and merges their fields, so that no rating comes to mean another novel."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from rapidfuzz import fuzz

from lockedroom.arrays import Ints
from mining.recommend import names
from mining.recommend.book import Book
from mining.recommend.indexes import NONE
from mining.recommend.rows import RatingRows, plain_id, positions_in
from mining.recommend.tag_cells import implied_tags
from service.store.books import EDITABLE, Origin, StoredBook, differing

_SIMILAR_TITLE = 85


@dataclass
class Reconciled:
    """Which stored book each incoming one is, and what becomes of the other stored books."""

    same: list[StoredBook | None]  # for each incoming book
    untouched: list[StoredBook]  # these keep their ids
    displaced: list[StoredBook]  # their ids now belong to other books


def reconcile(
    stored: Sequence[StoredBook], incoming: Sequence[Book], successors: Mapping[str, str], *, replacing: bool
) -> Reconciled:
    """Match incoming books to stored ones: by id, or by ISBN or title and author where the id cannot be kept.

    An edited book is known both as its file had it and as it is now. `successors` gives the incoming id of each of the
    sample's novels, if that is known beforehand.
    """
    incoming_ids = {book.id for book in incoming}
    loose = [
        each
        for each in stored
        if each.book.id in incoming_ids
        or each.book.id.removesuffix(f"~{each.key}") in incoming_ids  # it was displaced, and its file is back
        or each.origin == "sample"
        or (replacing and each.origin == "loaded")
    ]
    sample = [each for each in stored if each.origin == "sample"]
    retitled = [each for each in stored if each.as_loaded and _has_title_as_id(each.as_loaded)]
    same: list[StoredBook | None] = [None] * len(incoming)
    claimed: set[int] = set()

    def pair(
        candidates: Sequence[StoredBook],
        mark: Callable[[Book], Hashable],
        agree: Callable[[Book, Book], bool] = lambda old, new: True,
    ) -> None:
        marked: dict[Hashable, list[tuple[StoredBook, Book]]] = {}
        for each in candidates:
            for version in () if each.key in claimed else _versions(each):
                if mark(version):
                    marked.setdefault(mark(version), []).append((each, version))
        for index, book in enumerate(incoming if marked else ()):
            for each, version in marked.get(mark(book), ()) if same[index] is None else ():
                if each.key not in claimed and agree(version, book):
                    same[index] = each
                    claimed.add(each.key)
                    break

    # The surest evidence comes first, so that a near match never takes a book from its exact match.
    pair(loose, lambda book: (book.id, book.work), _agree_in_number)
    pair(loose, lambda book: book.isbn and (book.id, book.isbn))
    pair(loose, lambda book: book.goodreads_id and (book.id, book.goodreads_id))
    pair(sample if successors else (), lambda book: successors.get(book.id, book.id))
    pair(loose, lambda book: book.isbn)
    pair(sample, lambda book: book.work)
    pair(loose, lambda book: book.work, _agree_in_number)
    pair(loose, lambda book: book.id, is_same_book)
    pair(sample, lambda book: book.work.partition("|")[2], _is_retitled)
    # A file without ids that takes over a user's correction gives the book another id.
    pair(retitled, lambda book: book.work, lambda old, new: _has_title_as_id(new))
    # Of a book that was edited in 0.1.0 only the id is left, which holds where the other books have kept theirs.
    kept = sum(held is not None and held.book.id == book.id for held, book in zip(same, incoming, strict=True))
    lost = sum(
        each.book.id in incoming_ids and each.key not in claimed and not _lacks_original(each) for each in stored
    )
    pair(
        list(filter(_lacks_original, loose)),
        lambda book: book.id,
        lambda old, new: kept > lost or _agree_in_author(old, new),
    )
    rest = [each for each in stored if each.key not in claimed]
    return Reconciled(
        same,
        untouched=[each for each in rest if each.book.id not in incoming_ids],
        displaced=[each for each in rest if each.book.id in incoming_ids],
    )


def merge_book(
    held: StoredBook, new: Book, origin: Origin, unstated: Collection[str] = (), *, replacing: bool
) -> StoredBook:
    """Merge a file's version of a book into the stored one. Edited fields stay; the others follow the file."""
    if held.origin == "entered":
        edited = tuple(name for name in EDITABLE if not _is_blank(held.book, name))
    elif held.edited and held.as_loaded is None:
        edited = tuple(name for name in differing(held.book, new) if name in held.edited)
    else:
        edited = held.edited
    # A field that the file leaves blank keeps its stored value, unless that came from the sample.
    if not replacing and held.origin != "sample":
        new = _completed(new, held.as_loaded or held.book, unstated)
    if not edited:
        return StoredBook(held.key, origin, new)
    return StoredBook(
        held.key, origin, replace(new, **{name: getattr(held.book, name) for name in edited}), edited, new
    )


def is_same_book(old: Book, new: Book) -> bool:
    """Whether two books with one id are one novel, perhaps with its title or author corrected."""
    if (old.isbn and old.isbn == new.isbn) or old.work == new.work:
        return True
    old_names, new_names = (" ".join(map(names.surname, book.authors)) for book in (old, new))
    if old_names and new_names and fuzz.token_set_ratio(old_names, new_names) < 70:
        return False
    lost_subtitle = names.main_title_key(old.title) == new.title_key or names.main_title_key(new.title) == old.title_key
    is_translated = old.title_key in new.title_keys
    return _agree_in_number(old, new) and (lost_subtitle or is_translated or _have_similar_titles(old, new))


def _versions(stored: StoredBook) -> tuple[Book, ...]:
    return (stored.as_loaded, stored.book) if stored.as_loaded else (stored.book,)


def _lacks_original(stored: StoredBook) -> bool:
    """Whether the book was edited in 0.1.0, which did not keep the version that was loaded."""
    return stored.origin == "loaded" and bool(stored.edited) and stored.as_loaded is None


def _has_title_as_id(book: Book) -> bool:
    return f"{book.id}-".startswith(names.fold(names.bare_title(book.title)).replace(" ", "-") + "-")


def _agree_in_author(old: Book, new: Book) -> bool:
    return bool(old.authors) and old.work.partition("|")[2] == new.work.partition("|")[2]


def _agree_in_number(old: Book, new: Book) -> bool:
    return None in (old.series_no, new.series_no) or old.series_no == new.series_no


def _have_similar_titles(old: Book, new: Book) -> bool:
    same_numbers = names.numbers_in(old.title) == names.numbers_in(new.title)
    return same_numbers and fuzz.ratio(old.title_key, new.title_key) >= _SIMILAR_TITLE


def _is_retitled(old: Book, new: Book) -> bool:
    """Whether two books by one author are one novel under another spelling or in translation."""
    if old.year == new.year and old.series_no is not None and old.series_no == new.series_no:
        return True
    # Sources differ by a year on when a book came out.
    return abs((old.year or 0) - (new.year or 0)) <= 1 and _have_similar_titles(old, new)


def positions_among(stored: Sequence[StoredBook], ratings: RatingRows) -> Ints:
    """Find each reference's position among the books, or NONE. A file's title still finds a book that was retitled."""
    positions = positions_in([each.book for each in stored], ratings)
    if not any(each.as_loaded or each.origin == "entered" for each in stored):
        return positions
    loaded = [position for position, each in enumerate(stored) if each.origin != "entered"]
    as_loaded = positions_in([_versions(stored[position])[0] for position in loaded], ratings)
    for code in np.flatnonzero(as_loaded != NONE):
        is_by_id = positions[code] != NONE and stored[positions[code]].book.id == plain_id(ratings.references[code])
        if not is_by_id:
            positions[code] = loaded[as_loaded[code]]
    return positions


def books_to_add(stored: Sequence[StoredBook], ratings: RatingRows) -> list[Book]:
    """The books that a file with titles describes, and the catalogue lacks."""
    if not (described := ratings.described):
        return []
    rated = np.unique(ratings.rows.book).tolist()
    positions = positions_among(stored, ratings)

    def is_stored(code: int, book: Book) -> bool:
        if positions[code] == NONE or not ratings.has_ids:
            return bool(positions[code] != NONE)
        held = stored[positions[code]]
        # Under another id it is the same book only by its ISBN; a title that is the id was blank in the file.
        if held.book.id != book.id:
            return bool(book.isbn)
        return book.title == book.id or any(is_same_book(version, book) for version in _versions(held))

    missing = [code for code in rated if not is_stored(code, described[code])]
    lost = [code for code in missing if positions[code] == NONE or not _lacks_original(stored[positions[code]])]
    if len(rated) - len(missing) > np.count_nonzero(positions[lost] != NONE):  # as in `reconcile`
        missing = lost
    return list({described[code].id: described[code] for code in missing}.values())


def _completed(new: Book, old: Book, unstated: Collection[str]) -> Book:
    """Fill the blank and the unstated fields of the new version from the old one."""
    if old == new:
        return new
    kept = {each.name for each in fields(Book) if _is_blank(new, each.name)}.union(unstated)
    if new.tags and old.tags in ((), implied_tags(old.subgenre or "")):  # they only repeat the sub-genre, so follow it
        kept.discard("tags")
    return replace(new, **{name: getattr(old, name) for name in kept})


def _is_blank(book: Book, field: str) -> bool:
    return getattr(book, field) in (None, ())
