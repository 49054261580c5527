"""The built-in sample: real crime novels, and simulated readers of them."""

import functools

import numpy as np

from lockedroom.arrays import Floats
from mining.recommend.book import Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.ratings import Ratings
from mining.recommend.rows import books_from
from mining.recommend.tags import kind_of
from mining.tables import open_sheet
from service.package_data import SAMPLES

READERS = 4000
SEED = 1841


@functools.cache
def sample_books() -> list[Book]:
    """The sample's novels. They are real; their sub-genres and tags are model-labelled."""
    table = open_sheet((SAMPLES / "crime_novels.csv").read_bytes()).table(0)
    cells = {name: table.column(index).texts() for index, name in enumerate(table.names)}
    return books_from(table, range(len(table)), {"id": cells["book_id"], "language": ["eng"] * len(table), **cells})


def simulate(catalogue: Catalogue, readers: int, seed: int) -> Ratings:
    """Simulate readers who each favour some sub-genres, kinds, years and authors, and start series at book one."""
    random = np.random.default_rng(seed)
    features = catalogue.features
    books_by_author = np.bincount(features.author)
    fame = np.sqrt(books_by_author)[features.author] * random.lognormal(0, 0.3, len(catalogue))
    fame *= 0.8 ** np.maximum(features.place, 0)
    quality = random.normal(0, 0.25, len(catalogue))

    taste = random.dirichlet(np.full(len(catalogue.subgenre_numbers), 0.25), readers)[:, features.subgenre]
    period = random.choice(features.year, (readers, 1))
    in_period = np.exp(-np.abs(features.year - period) / 18)
    fondness = random.normal(0, 1, (readers, len(books_by_author)))[:, features.author]
    likeness = _likeness_in_kind(catalogue)[random.integers(len(catalogue), size=readers)]  # to a favourite book
    pull = np.log(fame * (taste + 0.02) * (in_period + 0.02)) + fondness + 3 * likeness

    # Adding Gumbel noise and taking the largest draws books without replacement, each by its pull.
    rank = np.argsort(np.argsort(-(pull + random.gumbel(size=pull.shape)), axis=1), axis=1)
    reader, book = np.nonzero(rank < 3 + random.geometric(1 / 14, (readers, 1)))
    feeling = 3.1 + quality[book] + 0.8 * taste[reader, book] + 0.35 * fondness[reader, book]
    stars = np.clip(np.round(feeling + random.normal(0, 0.7, len(book))), 1, 5)
    return Ratings(reader.astype(np.int32), book.astype(np.int32), stars.astype(np.float32))


def _likeness_in_kind(catalogue: Catalogue) -> Floats:
    """The cosine of each two books' kinds, in which a rare kind weighs more."""
    tags = catalogue.tags
    has = np.zeros((len(catalogue), len(tags.numbers)))
    has[tags.book, tags.tag] = 1
    has = has[:, [kind_of(tag) == "genre" for tag in tags.numbers]]
    kinds = has * np.log(len(catalogue) / has.sum(axis=0))
    kinds /= np.maximum(np.linalg.norm(kinds, axis=1, keepdims=True), 1e-9)
    return np.asarray(kinds @ kinds.T)
