"""Our methods beside EASE and implicit's ALS, on the public split and its complete readers.

Each peer's settings are chosen on the validation split; it is then fitted again, and scored once on the test books.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.book_data import BookData, crime_data
from mining.recommend.evaluation import TOP, RankingMetrics, Scorer, measure, standard_scorers
from mining.recommend.fitting import fit_model
from mining.recommend.ranking import Ranker
from mining.recommend.ratings import Ratings, is_liked
from mining.recommend.votes import History

Fitter = Callable[[Ratings, int], Scorer]


def ease(ratings: Ratings, books: int, *, ridge: float, low: float) -> Scorer:
    """Steck's EASE. A rating below 4 counts `low`."""
    inputs = ratings.matrix(np.where(ratings.liked(), 1, low), books)
    precision = np.linalg.inv((inputs.T @ inputs).toarray() + ridge * np.eye(books))
    weights = np.eye(books) - precision / np.diag(precision)
    return lambda _, history: np.where(is_liked(history.stars), 1, low) @ weights[history.book]


def als(ratings: Ratings, books: int, *, factors: int, ridge: float, alpha: float, low: float) -> Scorer:
    inputs = sparse.csr_matrix(ratings.matrix(np.where(ratings.liked(), 1, low).astype(np.float32), books))
    inputs.eliminate_zeros()
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors, regularization=ridge, alpha=alpha, random_state=0, use_gpu=False)
        model.fit(inputs, show_progress=False)
    return lambda reader, _: model.item_factors @ model.user_factors[reader]


def ours(data: BookData, method: str) -> Fitter:
    return lambda ratings, _: standard_scorers(data.catalogue, fit_model(ratings, data.catalogue))[method]


def contenders(data: BookData) -> dict[str, list[Fitter]]:
    ridges = (15, 30, 60, 120, 240)
    grid = [
        {"factors": f, "ridge": r, "alpha": a} for f in (128, 256, 512) for r in (30, 90, 270) for a in (10, 30, 90)
    ]
    return {
        "weighted": [ours(data, "weighted")],
        "confidence": [ours(data, "confidence")],
        "EASE, low ratings as 0.5": [partial(ease, ridge=ridge, low=0.5) for ridge in ridges],
        "EASE, likes only": [partial(ease, ridge=ridge, low=0) for ridge in ridges],
        "ALS, low ratings as 0.5": [partial(als, **settings, low=0.5) for settings in grid],
        "ALS, likes only": [partial(als, **settings, low=0) for settings in grid],
        "popularity": [ours(data, "popularity")],
    }


def lead(first: np.ndarray, second: np.ndarray) -> str:
    """The mean paired difference, with its 95% interval."""
    difference = (first - second)[~np.isnan(first)]
    return f"{difference.mean():+.3f} ± {1.96 * difference.std(ddof=1) / np.sqrt(len(difference)):.3f}"


def one_star_authors(data: BookData) -> None:
    """How often a reader is offered an author who got one star from them, and no like."""
    known, author = data.test.known, data.catalogue.features.author
    ranker = Ranker(data.catalogue, fit_model(known, data.catalogue))
    offered: dict[str, list[bool]] = {"ranked": [], "mixed": []}
    for reader in np.unique(known.reader[known.stars == 1]):
        own = known.where(known.reader == reader)
        disliked = set(author[own.book[own.stars == 1]]) - set(author[own.book[own.liked()]])
        history = History(own.book, own.stars.astype(np.float64), own.book)
        for mode in ("ranked", "mixed") if disliked else ():
            items = ranker.rank(history, np.ones(len(author), bool), TOP, "weighted", mode)
            offered[mode].append(any(author[data.catalogue.position[each["book"]["id"]]] in disliked for each in items))
    for mode, flags in offered.items():
        print(f"mode={mode}: {np.mean(flags):.1%} of {len(flags)} readers are offered their one-star author")


def main() -> None:
    data = crime_data()
    validation, books = data.validation(), len(data.catalogue)
    ours(data, "weighted")(validation.known, books)  # compiles, so that the timings do not

    def on_validation(fit: Fitter) -> float:
        return measure(fit(validation.known, books), validation, data.catalogue, data.complete).ndcg.mean()

    print("| method | NDCG@10 | recall | coverage | new author | fit, s | our lead | on new authors | settings |")
    weighted: RankingMetrics | None = None
    for name, fitters in contenders(data).items():
        fit = max(fitters, key=on_validation) if len(fitters) > 1 else fitters[0]
        began = time.perf_counter()
        scorer = fit(data.test.known, books)
        seconds = time.perf_counter() - began
        found = measure(scorer, data.test, data.catalogue, data.complete)
        weighted = weighted or found
        leads = lead(weighted.ndcg, found.ndcg), lead(weighted.new_author_ndcg, found.new_author_ndcg)
        cells = [name, *(f"{mean:.4f}" for mean in found.means().values()), f"{seconds:.2f}", *leads]
        print("|", " | ".join([*cells, str(getattr(fit, "keywords", ""))]), "|", flush=True)
    one_star_authors(data)


if __name__ == "__main__":
    main()
