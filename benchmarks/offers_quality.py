"""The offers of a data set beside EASE, TIFU-KNN and simple baselines, on held-out baskets.

Our constants are chosen inside the training part, as for any user's data. So are each peer's: on the same task, set on
the training part alone. On online_retail, codes that do not begin with a digit are neither given nor looked for.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

import mining
from benchmarks.book_data import DATA
from mining.analyses.evaluation import summary
from mining.offers.baselines import Scorer, held
from mining.offers.contests import OURS, Contest, contests
from mining.offers.purchases import NOBODY, Purchases

EVERY_CASE = 1_000_000
FILES = {
    "online_retail": ("online_retail", {"label": "Description"}),
    "online_retail_codes": ("online_retail", {}),
    "groceries_members": ("groceries_members", {}),
}

Fitter = Callable[[Purchases], Scorer]


def ease(known: Purchases, *, ridge: float) -> Scorer:
    precision = np.linalg.inv((held(known).T @ held(known)).toarray() + ridge * np.eye(known.items))
    weights = np.eye(known.items) - precision / np.diag(precision)
    return lambda items: weights[items].sum(axis=0)


def summed_confidence(known: Purchases, *, half_life: float) -> Scorer:
    """Baskets are weighed by 1 / max(size, 5), and by their age."""
    weights = 0.5 ** (known.age / half_life) / np.maximum(known.sizes, 5)
    together = (held(known).T @ (held(known) * weights[:, None])).toarray()
    return lambda items: (together[items] / (together[items, items, None] + 1e-9)).sum(axis=0)


def tifu_knn(known: Purchases, *, decay: float, neighbours: int, own_share: float) -> Scorer:
    """A customer's decayed item frequencies, blended with their nearest neighbours' (Hu and others, 2020)."""
    baskets = np.flatnonzero(known.customer != NOBODY)
    customer = pd.Series(known.customer[baskets])
    weights = decay ** customer.groupby(customer).cumcount(ascending=False) / customer.map(customer.value_counts())
    own = (sparse.csr_array((weights, (customer, baskets)), (customer.max() + 1, len(known))) @ held(known)).toarray()
    distances = (own**2).sum(axis=1) - 2 * own @ own.T
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1)[:, :neighbours]
    return lambda given: own_share * own[given[0]] + (1 - own_share) * own[nearest[given[0]]].mean(axis=0)


def peers(task: str) -> dict[str, list[Fitter]]:
    if task == "bought together":
        return {
            "EASE": [partial(ease, ridge=ridge) for ridge in (100, 400, 1600, 6400)],
            "summed confidence": [partial(summed_confidence, half_life=each) for each in (1 / 12, 1 / 6, 1 / 3, 10)],
        }
    grid = [(decay, count, share) for decay in (0.7, 0.9) for count in (100, 900) for share in (0.1, 0.5, 0.9)]
    return {"TIFU-KNN": [partial(tifu_knn, decay=d, neighbours=n, own_share=s) for d, n, s in grid]}


def rows(contest: Contest, validation: Contest) -> Iterator[list[object]]:
    def on_validation(fit: Fitter) -> float:
        return validation.figures(fit(validation.known))[:, 0].mean()

    chosen = {name: max(fitters, key=on_validation) for name, fitters in peers(contest.task).items()}
    ours = contest.figures(contest.scorers[OURS])
    for name, scorer in (contest.scorers | {name: fit(contest.known) for name, fit in chosen.items()}).items():
        found = summary(ours, contest.figures(scorer))
        lead = f"{found['our_lead']:+.3f} ± {found['margin']:.3f}"
        settings = getattr(chosen.get(name), "keywords", "")
        yield [contest.task, found["cases"], name, f"{found['ndcg']:.4f}", f"{found['recall']:.4f}", lead, settings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(FILES), help=f"any of {', '.join(FILES)}")
    for name in parser.parse_args().names:
        file, options = FILES[name]
        baskets = mining.read_baskets(DATA / "baskets" / f"{file}.csv.gz", **options)
        is_fee = np.array(
            [file == "online_retail" and not code[0].isdigit() for code in baskets.codes or baskets.items]
        )
        print(f"\n{name}\n| task | cases | method | NDCG@10 | recall | our lead | settings |")
        for contest in contests(baskets, Purchases.of(baskets), is_fee, EVERY_CASE):
            inner = contests(baskets, contest.known, is_fee, EVERY_CASE)
            for row in rows(contest, next(each for each in inner if each.task == contest.task)):
                print("|", " | ".join(map(str, row)), "|", flush=True)
        timed(baskets)


def timed(baskets: mining.Baskets) -> None:
    work = {
        "fit": partial(mining.ItemRecommender.fit, baskets),
        "lists for all items": partial(mining.recommendation_lists, baskets, for_="items"),
        "lists for all customers": partial(mining.recommendation_lists, baskets, for_="customers"),
        "an audience": partial(mining.audience, baskets, item=baskets.items[len(baskets.items) // 2]),
        "the evaluation": partial(mining.evaluation, baskets),
    }
    for name, run in work.items():
        began = time.perf_counter()
        run()
        print(f"{name}: {time.perf_counter() - began:.1f} s", flush=True)


if __name__ == "__main__":
    main()
