"""Our methods beside EASE and implicit's ALS, on the public split and its complete readers.

Each peer's settings are chosen on the validation split; it is then fitted again, and scored once on the test books.
The tables are for whole shelves, for shelves without their crime novels, for three books, and for crime ratings alone.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.book_data import BookData, crime_data, whole_shelf_data
from benchmarks.book_tastes import Part, kept_to_kind, liked_crime_novels, other_genres, seeing
from mining.recommend.evaluation import RankingMetrics, Scorer, Split, measure, standard_scorers
from mining.recommend.fitting import fit_model
from mining.recommend.ranking import Ranker
from mining.recommend.ratings import Ratings, is_liked
from mining.recommend.tuning import Tuning
from mining.recommend.votes import History
from mining.top_n import TOP

Fitter = Callable[[Ratings, int], Scorer]

OTHER_BOOKS = 2500  # the most read ones that are no crime novels, which the peers take in


def ease(ratings: Ratings, books: int, *, ridge: float, low: float) -> Scorer:
    """Steck's EASE. A rating below 4 counts `low`."""
    inputs = ratings.matrix(np.where(ratings.liked(), 1, low), books)
    precision = np.linalg.inv((inputs.T @ inputs).toarray() + ridge * np.eye(books))
    weights = np.eye(books) - precision / np.diag(precision)
    return lambda _, history: np.where(is_liked(history.stars), 1, low) @ weights[history.book]


def most_read_others(data: BookData, ratings: Ratings, books: int) -> np.ndarray:
    return np.argsort(-np.bincount(ratings.book, minlength=books) * ~data.crime, kind="stable")[:OTHER_BOOKS]


def whole_shelf_ease(data: BookData, ratings: Ratings, books: int, *, ridge: float, other_ridge: float) -> Scorer:
    """EASE over the crime novels and the most read other books, which have a ridge of their own."""
    kept = np.append(np.flatnonzero(data.crime), most_read_others(data, ratings, books))
    inputs = ratings.matrix(np.where(ratings.liked(), 1, 0.5), books)[:, kept]
    precision = np.linalg.inv((inputs.T @ inputs).toarray() + np.diag(np.where(data.crime[kept], ridge, other_ridge)))
    weights = np.zeros((books, books), np.float32)
    weights[np.ix_(kept, kept)] = (np.eye(len(kept)) - precision / np.diag(precision)) * data.crime[kept]
    return lambda _, history: np.where(is_liked(history.stars), 1, 0.5) @ weights[history.book]


def centred_ridge(data: BookData, ratings: Ratings, books: int, *, ridge: float) -> Scorer:
    """A regression of the crime novels on the most read other books, with an intercept."""
    others, matrix = most_read_others(data, ratings, books), ratings.matrix(np.where(ratings.liked(), 1, 0.5), books)
    inputs, outputs = matrix[:, others], matrix[:, np.flatnonzero(data.crime)]
    mean_in, mean_out, readers = inputs.mean(axis=0), outputs.mean(axis=0), matrix.shape[0]
    gram = (inputs.T @ inputs).toarray() - readers * np.outer(mean_in, mean_in) + ridge * np.eye(len(others))
    solved = np.linalg.solve(gram, (inputs.T @ outputs).toarray() - readers * np.outer(mean_in, mean_out))
    weights, intercept = np.zeros((books, books), np.float32), np.zeros(books)
    weights[np.ix_(others, data.crime)], intercept[data.crime] = solved, mean_out - mean_in @ solved
    return lambda _, history: intercept + np.where(is_liked(history.stars), 1, 0.5) @ weights[history.book]


def als(ratings: Ratings, books: int, *, factors: int, ridge: float, alpha: float, low: float) -> Scorer:
    inputs = sparse.csr_matrix(ratings.matrix(np.where(ratings.liked(), 1, low).astype(np.float32), books))
    inputs.eliminate_zeros()
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors, regularization=ridge, alpha=alpha, random_state=0, use_gpu=False)
        model.fit(inputs, show_progress=False)
    return lambda reader, _: model.item_factors @ model.user_factors[reader]


def ours(data: BookData, method: str, *, only_the_split: bool = True, **constants: float) -> Fitter:
    """Our scorer. The sample's further crime novels are offered too, though the split hides no rating of theirs."""

    def fit(ratings: Ratings, _: int) -> Scorer:
        scorer = standard_scorers(data.catalogue, fit_model(ratings, data.catalogue, Tuning(**constants)))[method]
        return (lambda reader, history: scorer(reader, history) * data.crime) if only_the_split else scorer

    return fit


def from_crime_alone(data: BookData, fit: Fitter) -> Fitter:
    return lambda ratings, books: seeing(
        fit(ratings.where(data.crime[ratings.book]), books), lambda _, history: np.flatnonzero(data.crime[history.book])
    )


def whole_shelf_contenders(data: BookData) -> dict[str, list[Fitter]]:
    grid = [{"ridge": ridge, "other_ridge": other} for ridge in (30, 60, 120) for other in (250, 500, 1000, 2000)]
    return {
        "weighted": [ours(data, "weighted")],
        "weighted, ranking every offered book": [ours(data, "weighted", only_the_split=False)],
        "EASE, tuned": [partial(whole_shelf_ease, data, **settings) for settings in grid],
        "EASE": [partial(whole_shelf_ease, data, ridge=60, other_ridge=1000)],
        "weighted, from crime ratings alone": [from_crime_alone(data, ours(data, "weighted"))],
        "confidence": [ours(data, "confidence")],
        "popularity": [ours(data, "popularity")],
    }


def other_genre_contenders(data: BookData) -> dict[str, list[Fitter]]:
    return {
        "weighted": [ours(data, "weighted")],
        "weighted, ranking every offered book": [ours(data, "weighted", only_the_split=False)],
        "centred ridge": [partial(centred_ridge, data, ridge=ridge) for ridge in (100, 200, 400, 800, 1600)],
        "popularity": [ours(data, "popularity")],
    }


def three_book_contenders(data: BookData) -> dict[str, list[Fitter]]:
    return {
        "weighted": [ours(data, "weighted")],
        "weighted, without tags": [ours(data, "weighted", tag_vote=0)],
        "EASE": [partial(whole_shelf_ease, data, ridge=60, other_ridge=1000)],
    }


def crime_contenders(data: BookData) -> dict[str, list[Fitter]]:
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
        history = History.of(own.book, own.stars)
        for mode in ("ranked", "mixed") if disliked else ():
            items = ranker.rank(history, np.ones(len(author), bool), TOP, "weighted", mode)
            offered[mode].append(any(author[data.catalogue.position[each["book"]["id"]]] in disliked for each in items))
    for mode, flags in offered.items():
        print(f"mode={mode}: {np.mean(flags):.1%} of {len(flags)} readers are offered their one-star author")


def compare(data: BookData, contenders: dict[str, list[Fitter]], part: Part | None = None) -> None:
    """Print a table of the contenders, which see only this part of each reader's shelf."""
    validation, books = data.validation(), len(data.catalogue)

    def measured(scorer: Scorer, split: Split) -> RankingMetrics:
        return measure(seeing(scorer, part) if part else scorer, split, data.catalogue, data.complete)

    def on_validation(fit: Fitter) -> float:
        return measured(fit(validation.known, books), validation).ndcg.mean()

    print("\n| method | NDCG@10 | recall | coverage | new author | fit, s | our lead | on new authors | settings |")
    weighted: RankingMetrics | None = None
    for name, fitters in contenders.items():
        fit = max(fitters, key=on_validation) if len(fitters) > 1 else fitters[0]
        began = time.perf_counter()
        scorer = fit(data.test.known, books)
        seconds = time.perf_counter() - began
        found = measured(scorer, data.test)
        weighted = weighted or found
        leads = lead(weighted.ndcg, found.ndcg), lead(weighted.new_author_ndcg, found.new_author_ndcg)
        cells = [name, *(f"{mean:.4f}" for mean in found.means().values()), f"{seconds:.2f}", *leads]
        print("|", " | ".join([*cells, str(getattr(fit, "keywords", ""))]), "|", flush=True)


def kinds(data: BookData) -> None:
    model = fit_model(data.test.known, data.catalogue, only_weighted=True)
    for name, tuning in ("with tags", model.tuning), ("without", replace(model.tuning, tag_vote=0)):
        means = kept_to_kind(Ranker(data.catalogue, replace(model, tuning=tuning)), data, seed=0)
        each = ", ".join(f"{kind} {mean:.1f}" for kind, mean in means.items())
        print(f"of the kind, {name}: {np.mean(list(means.values())):.2f} of 8 ({each})")


def main() -> None:
    data, crime = whole_shelf_data(), crime_data()
    ours(crime, "weighted")(crime.test.known, len(crime.catalogue))  # compiles, so that the timings do not
    compare(data, whole_shelf_contenders(data))
    compare(data, other_genre_contenders(data), other_genres(data))
    compare(data, three_book_contenders(data), liked_crime_novels(data, 3))
    kinds(data)
    compare(crime, crime_contenders(crime))
    one_star_authors(crime)


if __name__ == "__main__":
    main()
