"""The public split of the goodbooks ratings, as the book benchmarks use it."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lockedroom.arrays import Flags
from mining.recommend.catalogue import Catalogue
from mining.recommend.evaluation import Split, hold_out
from mining.recommend.frames import read_frames
from mining.recommend.ratings import Ratings
from mining.recommend.rows import positions_in
from mining.tables import DEFAULT_MAX_BYTES
from service.books.goodbooks import read_goodbooks
from service.progress import no_progress

DATA = Path(os.environ.get("LOCKEDROOM_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
BOOKS = DATA / "books"


@dataclass
class BookData:
    """A catalogue and its ratings. Only likes of the 1,320 `crime` novels are ever hidden."""

    catalogue: Catalogue
    readers: list[str]
    complete: Flags  # the readers whose whole history is known
    crime: Flags
    test: Split

    def validation(self, seed: int = 43) -> Split:
        known = self.test.known
        hidden = hold_out(known.where(self.crime[known.book]), self.readers, self.catalogue, seed, round_up=1).hidden
        return Split(known.where(~np.isin(known.pairs(), hidden.pairs())), hidden)


def crime_data() -> BookData:
    """The crime novels and their ratings alone."""
    books = pd.read_csv(BOOKS / "crime_books.csv.gz", dtype={"isbn": str})
    return _split(*read_frames(pd.read_csv(BOOKS / "crime_ratings.csv.gz"), books))


def whole_shelf_data() -> BookData:
    """The books and ratings of every genre, as `lockedroom load --goodbooks` reads them."""
    with tempfile.TemporaryDirectory() as folder:
        found = read_goodbooks(goodbooks_folder(Path(folder)), DEFAULT_MAX_BYTES, no_progress)
    books, ratings = found.books, found.ratings
    rows = ratings.rows._replace(book=positions_in(books, ratings)[ratings.rows.book])
    return _split(Catalogue(books), rows.best_of_each_pair(), ratings.readers)


def goodbooks_folder(folder: Path) -> Path:
    """Fill a folder with links to goodbooks' four files, of whose ratings we have a sixth."""
    for name in "books", "tags", "book_tags":
        (folder / f"{name}.csv.gz").symlink_to(BOOKS.resolve() / f"goodbooks_{name}.csv.gz")
    (folder / "ratings.csv.gz").symlink_to(BOOKS.resolve() / "all_ratings.csv.gz")
    return folder


def _split(catalogue: Catalogue, ratings: Ratings, readers: list[str]) -> BookData:
    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(BOOKS / f"{name}.csv.gz", dtype=str)

    test, names, ids = read("test"), pd.Index(readers), pd.Index([book.id for book in catalogue.books])
    tested = Ratings(names.get_indexer(test.user_id), ids.get_indexer(test.book_id), test.rating)
    hidden = np.isin(ratings.pairs(), tested.pairs())
    split = Split(ratings.where(~hidden), ratings.where(hidden))
    complete, crime = names.isin(read("complete_readers").user_id), ids.isin(read("crime_books").book_id)
    return BookData(catalogue, readers, complete, crime, split)
