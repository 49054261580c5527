"""Re-ranking: the business rules of the modes, which leave books out, order series and cap each author.

The `exclude_` and `keep_` functions clear flags in `eligible`, in place.
"""

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.jit import kernel, step
from mining.recommend.catalogue import BookFeatures
from mining.recommend.indexes import NONE, Groups, members_of, span

_BLOCK = 64


@step
def _exclude_group(eligible: Flags, groups: Groups, group: int) -> None:
    for book in groups.members[span(groups, group)]:
        eligible[book] = False


@kernel
def exclude_other_editions(eligible: Flags, read: Ints, work: Ints, omnibus: Flags) -> None:
    """Exclude other editions of the books that were read, and all omnibuses, whose parts are offered instead."""
    read_works = np.zeros(len(eligible), np.bool_)
    for book in read:
        read_works[work[book]] = True
    for book in range(len(eligible)):
        eligible[book] &= not (read_works[work[book]] or omnibus[book])


def exclude_disliked_authors(eligible: Flags, one_star: Ints, liked: Ints, features: BookFeatures) -> None:
    """Exclude each author who got one star, unless the reader liked another of their books."""
    liked_books = set(liked.tolist())
    for author in set(features.author[one_star].tolist()) - {NONE}:
        books = members_of(features.books_by, author)
        if liked_books.isdisjoint(books.tolist()):
            eligible[books] = False


@kernel
def exclude_known_authors(eligible: Flags, read: Ints, features: BookFeatures) -> None:
    for book in read:
        for author in features.authors_of.members[span(features.authors_of, book)]:
            _exclude_group(eligible, features.books_by, author)
        _exclude_group(eligible, features.books_in, features.series[book])


@kernel
def keep_only_liked_series(eligible: Flags, liked_books: Ints, features: BookFeatures) -> None:
    liked_series = np.zeros(len(features.books_in.starts), np.bool_)
    for book in liked_books:
        liked_series[features.series[book]] = features.series[book] != NONE
    for book in range(len(eligible)):
        eligible[book] &= liked_series[features.series[book]]


def put_series_in_order(
    eligible: Flags, scores: Floats, features: BookFeatures, per_series: int, *, carry: bool
) -> tuple[Floats, Ints]:
    """Keep only the first `per_series` eligible books of each series, as long as their scores fall.

    With `carry`, the first of them takes the best score in its series. Returns the new scores, and for each book the
    later one whose score it took, or NONE.
    """
    ordered, leads_to = scores.copy(), np.full(len(scores), NONE, np.int32)
    _order_series(eligible, ordered, leads_to, features.books_in, features.work, per_series, carry)
    return ordered, leads_to


@kernel
def _order_series(
    eligible: Flags, scores: Floats, leads_to: Ints, books_in: Groups, work: Ints, per_series: int, carry: bool
) -> None:
    for series in range(len(books_in.starts) - 1):
        first = previous = NONE
        kept = 0
        for entry in range(books_in.starts[series], books_in.starts[series + 1]):
            book = books_in.members[entry]
            if not eligible[book]:
                continue
            if first == NONE:
                first = book
            elif carry and scores[book] > scores[first]:
                scores[first] = scores[book]
                leads_to[first] = book
            in_order = previous == NONE or scores[book] <= scores[previous]
            if previous != NONE and work[book] == work[previous]:
                eligible[book] = False
            elif kept < per_series and in_order:
                previous = book
                kept += 1
            else:
                eligible[book] = False
                kept = per_series


@kernel
def top_n(
    eligible: Flags, scores: Floats, features: BookFeatures, limit: int, per_author: int, liked_books: Ints
) -> Ints:
    """The best `limit` eligible books. If `per_author` is not 0, at most that many an author, and one edition a work.

    One of an author's slots is reserved for the next book in the series of one of the `liked_books`.
    """
    place, series, work, authors_of = features.place, features.series, features.work, features.authors_of
    left = np.zeros(len(scores))
    for book, score in enumerate(scores):
        left[book] = score if eligible[book] else -np.inf
    # Each block's best book is kept, so that a pick rescans one block and not the whole catalogue.
    leaders = np.zeros(-(-len(left) // _BLOCK), np.int64)
    for block in range(len(leaders)):
        leaders[block] = _best_in_block(left, place, block)
    by_author = np.zeros(len(features.books_by.starts), np.int32)
    works = np.zeros(len(left), np.bool_)
    halted_series = np.zeros(len(features.books_in.starts), np.bool_)
    reserved = np.zeros(len(left), np.bool_)
    for liked in liked_books:
        _reserve_slot(eligible, features.books_in, series[liked], authors_of, by_author, reserved)
    picked = np.zeros(min(limit, len(left)), np.int32)
    size = 0
    while size < len(picked):
        book = int(leaders[0])
        for leader in leaders:
            if _is_ahead(left, place, int(leader), book):
                book = int(leader)
        if left[book] == -np.inf:
            break
        left[book] = -np.inf
        leaders[book // _BLOCK] = _best_in_block(left, place, book // _BLOCK)
        authors = authors_of.members[span(authors_of, book)]
        passed_over = works[work[book]] or halted_series[series[book]]
        for author in authors:
            by_author[author] -= reserved[book]
            passed_over |= by_author[author] >= per_author
        if per_author and passed_over:
            # The next book of its series must not come before it.
            halted_series[series[book]] = series[book] != NONE
            continue
        for author in authors:
            by_author[author] += 1
        works[work[book]] = True
        picked[size] = book
        size += 1
    return picked[:size]


@step
def _reserve_slot(
    eligible: Flags, books_in: Groups, series: int, authors_of: Groups, by_author: Ints, reserved: Flags
) -> None:
    """Reserve one of its authors' slots for the first eligible book of a series, unless one is reserved already."""
    for book in books_in.members[span(books_in, series)]:
        if eligible[book]:
            authors = authors_of.members[span(authors_of, book)]
            for author in authors:
                if by_author[author]:
                    return
            for author in authors:
                by_author[author] = 1
            reserved[book] = True
            return


@step
def _is_ahead(scores: Floats, place: Ints, book: int, other: int) -> bool:
    """Whether a book ranks above another. In a tie, the earlier place in a series wins."""
    if scores[book] != scores[other]:
        return bool(scores[book] > scores[other])
    return bool(place[book] < place[other])


@step
def _best_in_block(scores: Floats, place: Ints, block: int) -> int:
    leader = block * _BLOCK
    for book in range(leader + 1, min(leader + _BLOCK, len(scores))):
        if _is_ahead(scores, place, book, leader):
            leader = book
    return leader
