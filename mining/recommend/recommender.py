"""`Recommender`, the public Python class that fits, saves and queries the book recommender."""

import inspect
import math
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import pandas as pd

from lockedroom.errors import InvalidError, MalformedError, quoted, validated
from mining.recommend.answers import Options, Recommendations
from mining.recommend.book import HIGHEST_RATING, LOWEST_RATING, Book
from mining.recommend.catalogue import Catalogue
from mining.recommend.display import DisplayedRecommendations
from mining.recommend.fitting import fit_model
from mining.recommend.frames import read_frames
from mining.recommend.model import Model
from mining.recommend.pipeline import Pipeline
from mining.recommend.tuning import MIN_READERS, Tuning

Function = TypeVar("Function", bound=Callable[..., Any])


def _options_documented(**defaults: object) -> Callable[[Function], Function]:
    """Replace `{options}` in a method's docstring with the fields of `Options`, some with other `defaults`."""

    def document(method: Function) -> Function:
        lines = []
        for name, field in Options.model_fields.items():
            lines.append(f"{name}, default {defaults.get(name, field.get_default(call_default_factory=True))!r}")
            lines += textwrap.wrap(field.description or "", 100, initial_indent="    ", subsequent_indent="    ")
        method.__doc__ = (inspect.getdoc(method) or "").replace("{options}", "\n".join(lines))
        return method

    return document


class Recommender:
    """Recommends books by association rules, and gives the reasons for each suggestion.

    Get one from `fit` or `load`. Then `recommend` finds books for a reader, and `similar` finds books like one book.

    >>> import pandas as pd
    >>> ratings = pd.DataFrame({"reader": [1, 1, 2, 2, 3, 3], "book": ["Rebecca", "Laura"] * 3, "rating": 5})
    >>> recommender = Recommender.fit(ratings)
    >>> [best] = recommender.recommend({"Rebecca": 5}, limit=1)["items"]
    >>> best["book"]["title"], best["because"][0]["count"]
    ('Laura', 3)
    """

    def __init__(self, catalogue: Catalogue, model: Model) -> None:
        self._pipeline = Pipeline(catalogue, model)

    @classmethod
    def fit(cls, ratings: pd.DataFrame, books: pd.DataFrame | None = None, *, min_readers: int = MIN_READERS) -> Self:
        """Fit a recommender to many readers' ratings.

        Columns may also have the other names that `lockedroom load` knows, such as `user_id` or `book_id`.

        Parameters
        ----------
        ratings : DataFrame
            A row for each rating, with the columns `reader`, `book` and `rating` (from 1 to 5; 4 or more is liked).
            A row with no rating is a purchase, and counts as liked.
        books : DataFrame, default None
            The catalogue, with the columns `id` and `title`, and any of `authors`, `year`, `series`, `series_no`,
            `subgenre`, `tags`, `language`, `isbn` and `offered`. A book that is not offered is only evidence of a
            taste. By default the catalogue is made from the books that `ratings` names.
        min_readers : int, default 3
            The fewest readers that a suggestion may rest on. A rarer rule would reveal one person's books.

        >>> import pandas as pd
        >>> ratings = pd.DataFrame({"reader": ["ann", "ann", "bob"], "book": [1, 2, 1], "rating": [5, 4, 5]})
        >>> books = pd.DataFrame({"id": [1, 2], "title": ["Rebecca", "Laura"]})
        >>> recommender = Recommender.fit(ratings, books, min_readers=1)
        """
        if not isinstance(min_readers, Integral) or min_readers < 1:
            raise InvalidError(f"min_readers: {quoted(min_readers)} is not a whole number of 1 or more.")
        catalogue, arrays, _ = read_frames(ratings, books)
        return cls(catalogue, fit_model(arrays, catalogue, Tuning(min_readers=int(min_readers))))

    @_options_documented()
    def recommend(
        self, ratings: Mapping[Any, float | None] | Iterable[Any] = (), *, read: Iterable[Any] = (), **options: Any
    ) -> Recommendations:
        """Recommend books for one reader, from the books that they rated or liked.

        A book is named by its id, its ISBN or its title. The answer is a dictionary, which a notebook shows as a
        table. Each of its `items` has a `book`, a `score`, and its reasons in `because`. `matched` says how each
        title was understood, and `unmatched` lists the names that fit no book or several.

        Parameters
        ----------
        ratings : dict or list, default ()
            The reader's books, each with its stars from 1 to 5, or just a list of the books that they liked.
            With none, the answer is a varied list of well-liked books.
        read : list, default ()
            Books that the reader has read but not rated. They are left out, and do not affect the scores.
        {options}

        >>> answer = recommender.recommend({"Rebecca": 5}, mode="discover", limit=3)
        >>> [item["book"]["title"] for item in answer["items"]]
        ['Laura']
        """
        if not isinstance(ratings, Mapping | pd.Series):
            ratings = dict.fromkeys(_listed(ratings))
        checked = validated(Options, {name: value for name, value in options.items() if value is not None})
        rated = [(str(book), _stars(book, rating)) for book, rating in ratings.items()]
        answer = self._pipeline.recommend(rated, map(str, _listed(read)), checked)
        return cast(Recommendations, DisplayedRecommendations(answer))

    @_options_documented(mode="ranked")
    def similar(self, book: Any, **options: Any) -> Recommendations:
        """Find the books that the readers of one book also liked. The answer is like that of `recommend`.

        Parameters
        ----------
        book : str or int
            Its id, its ISBN or its title.
        {options}

        >>> [item["book"]["title"] for item in recommender.similar("Laura", limit=3)["items"]]
        ['Rebecca']
        """
        return self.recommend([book], **{"mode": "ranked", **options})

    def save(self, path: str | PathLike[str]) -> None:
        """Save the recommender and its catalogue in one file, which holds arrays and no pickle.

        Parameters
        ----------
        path : str or Path
            The file to write. One that exists is replaced.

        >>> recommender.save("books.model")
        """
        books = [astuple(book) for book in self._pipeline.catalogue.books]
        self._pipeline.model.save(Path(path), {"books": books})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a saved recommender. It keeps its `min_readers`; one that was saved by 0.1.0 gets the default.

        Parameters
        ----------
        path : str or Path
            A file that `save` wrote.

        >>> recommender = Recommender.load("books.model")
        """
        model, notes = Model.load(Path(path))
        if "books" not in notes:
            raise MalformedError(f"{path} holds no books. Load a file that `Recommender.save` wrote.")
        books = list(map(Book.from_json, notes["books"]))
        return cls(Catalogue(books), model.with_min_readers(model.tuning.min_readers or MIN_READERS))


def _listed(values: Any) -> Iterable[Any]:
    return [values] if isinstance(values, str | int) else values


def _stars(book: Any, rating: Any) -> float | None:
    if rating is None or (isinstance(rating, Real) and math.isnan(rating)):
        return None
    if not isinstance(rating, Real) or not LOWEST_RATING <= float(rating) <= HIGHEST_RATING:
        raise InvalidError(f"{quoted(book)} has the rating {quoted(rating)}. Ratings run from 1 to 5.")
    return float(rating)
