"""The simple recommenders that ours is measured beside."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from lockedroom.arrays import Floats, Ints
from mining.offers.purchases import NOBODY, Purchases

Scorer = Callable[[Ints], Floats]  # from some items, or from one customer, to a score for each item


def best_sellers(known: Purchases) -> Scorer:
    return lambda _: known.counts.astype(np.float64)


def item_cosine(known: Purchases) -> Scorer:
    """Sums each given item's cosine with the others, over the baskets."""
    by_basket = held(known)
    by_item, scale = by_basket.T.tocsr(), 1 / np.sqrt(known.counts.clip(1))

    def score(items: Ints) -> Floats:
        together = by_item[items] @ by_basket
        return np.asarray(scale[items] @ together * scale, np.float64)

    return score


def own_most_bought(known: Purchases, customers: int) -> Scorer:
    """Ranks by how many of the customer's baskets hold the item, and then by sales."""
    baskets = np.flatnonzero(known.customer != NOBODY)
    owners = sparse.csr_array((np.ones(len(baskets)), (known.customer[baskets], baskets)), (customers, len(known)))
    counts, sales = owners @ held(known), known.counts / (len(known) + 1)
    return lambda customer: np.asarray(counts[customer].toarray()[0] + sales, np.float64)


def held(known: Purchases) -> sparse.csr_array:
    """The matrix of baskets by items, with a 1 where the basket holds the item."""
    return sparse.csr_array((np.ones(known.matrix.nnz), known.matrix.indices, known.matrix.indptr), known.matrix.shape)
