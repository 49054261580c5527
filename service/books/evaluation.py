"""`lockedroom evaluate`: measures each method, and the popularity baseline, on the stored ratings."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from lockedroom.errors import InvalidError
from mining.notebook import html_table
from mining.recommend.evaluation import hold_out, measure, standard_scorers
from mining.recommend.fitting import fit_model
from mining.recommend.tuning import Tuning
from service.books.library import Library, provenance_of, stored_ratings
from service.progress import Progress
from service.store import readers

MAX_TESTED_READERS = 20_000


class Evaluation(dict[str, Any]):
    """The figures of each of the `methods`, and what they were measured on. A notebook shows them as a table."""

    def _repr_html_(self) -> str:
        title = f"Evaluation on {self['hidden']:,} hidden books of {self['readers']:,} readers"
        notes = [self[name] for name in ("notice", "credit") if name in self]
        return html_table(title, pd.DataFrame(self["methods"]).round(3), len(self["methods"]), notes)


def evaluate(library: Library, seed: int, only: Collection[str] | None, progress: Progress) -> Evaluation:
    """Hide a fifth of each reader's liked books, fit to the rest, and rank. `only` names the readers to score."""
    progress("Reading ratings", 0, None)
    with library.database.read() as connection:
        catalogue, ratings = stored_ratings(connection)
        names_by_key = readers.names_by_key(connection)
        provenance = provenance_of(connection)
    names = [names_by_key.get(key, "") for key in range(max(names_by_key, default=0) + 1)]
    tested = np.bincount(ratings.reader[ratings.liked() & catalogue.offered[ratings.book]], minlength=len(names)) >= 5
    scored = np.array([only is None or name in only for name in names])
    if np.count_nonzero(tested) > MAX_TESTED_READERS:
        pool = np.random.default_rng(seed).permutation(np.flatnonzero(tested & scored))
        tested = np.isin(np.arange(len(names)), pool[:MAX_TESTED_READERS])
    if not (tested & scored).any():
        raise InvalidError("No reader to score has liked five books, so there is nothing to hide and find again.")

    progress("Fitting the model", 0, None)
    split = hold_out(ratings, names, catalogue, seed, among=tested)
    tuning = Tuning(min_readers=library.settings.min_readers)
    scorers = standard_scorers(catalogue, fit_model(split.known, catalogue, tuning))
    methods = []
    for done, (method, scorer) in enumerate(scorers.items()):
        progress("Ranking", done, len(scorers))
        methods.append({"method": method, **measure(scorer, split, catalogue, scored).means()})
    hidden = int(np.count_nonzero(scored[split.hidden.reader]))
    return Evaluation(readers=int(np.count_nonzero(tested & scored)), hidden=hidden, methods=methods, **provenance)
