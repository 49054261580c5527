"""Fits the chance that a customer's next basket holds an item, whether they have bought it before or not.

Both chances are logistic regressions on the data set's own held-out baskets: the last of each customer.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from lockedroom import budget
from lockedroom.arrays import Flags, Floats
from mining.offers.customers import Histories
from mining.offers.holdout import Holdout, last_baskets
from mining.offers.item_rules import RuleFitter
from mining.offers.logistic import fit_logistic
from mining.offers.model import Habits, Novelty, Weighing
from mining.offers.names import Names
from mining.offers.purchases import Purchases
from mining.offers.scoring import pull_of, rows_of, taste_votes

_MOST_CUSTOMERS = 5000  # whose last basket is held out
_UNBOUGHT = 60  # items that are drawn for each of them, to stand for all that they did not buy
# The coefficients of a data set that has too few customers to choose its own. Any other sign starts at 0.
_USUAL_AGAIN = {"bought lately": 0.8, "bought": 0.3}
_USUAL_NEW = {"constant": -2.0, "sales": 0.5, "sales lately": 0.5, "pull": 0.8}

Signs = Mapping[str, Floats]


def fit_next_basket(
    purchases: Purchases, customers: int, names: Names, weighing: Weighing, is_fee: Flags
) -> tuple[Habits, Novelty]:
    holdout = last_baskets(purchases, 2, _MOST_CUSTOMERS)
    before = Histories(holdout.known, customers)
    again, new = (
        _fit_again(before, holdout),
        _fit_new(before, holdout, RuleFitter(holdout.known, names), weighing, is_fee),
    )
    now = Histories(purchases, customers)
    of_customer, of_item = (np.exp(_weighted(signs, new)) for signs in (now.customer_signs(), now.item_signs()))
    habits = now.habits(expit(_weighted(now.pair_signs(), again)))
    return habits, Novelty(of_customer, of_item * (purchases.counts > 0), np.array(max(new["pull"], 0.0)))


def _fit_again(histories: Histories, holdout: Holdout) -> dict[str, float]:
    habits = histories.habits()
    is_asked, is_bought = np.zeros((2, len(habits.item)), bool)
    for [customer], wanted in holdout.cases:
        rows = rows_of(habits, customer)
        is_asked[rows], is_bought[rows] = True, np.isin(habits.item[rows], wanted)
    signs = {name: sign[is_asked] for name, sign in histories.pair_signs().items()}
    return _coefficients(signs, is_bought[is_asked], np.ones(is_asked.sum()), _USUAL_AGAIN)


def _fit_new(
    histories: Histories, holdout: Holdout, fitter: RuleFitter, weighing: Weighing, is_fee: Flags
) -> dict[str, float]:
    """Fit to each customer's new items, and to a sample of the others. Half of it is drawn by the rules' pull."""
    habits, rules, stats = histories.habits(), fitter.likely(weighing), fitter.stats(weighing, is_fee)
    random, examples = np.random.default_rng(0), [np.zeros((5, 0))]
    for [customer], wanted in holdout.cases:
        budget.current().check()
        pull, is_new = pull_of(taste_votes(customer, habits, rules), stats.popularity), stats.baskets > 0
        is_new[habits.item[rows_of(habits, customer)]] = False
        likelihood = pull * stats.popularity
        drawn = np.minimum(_UNBOUGHT / 2 * (likelihood / likelihood.sum() + 1 / len(pull)), 1)
        drawn[wanted] = 1
        items = np.flatnonzero(is_new & (random.random(len(drawn)) < drawn))
        example = np.full(len(items), customer), items, np.log(pull[items]), np.isin(items, wanted), 1 / drawn[items]
        examples.append(np.array(example))
    customer, item, pulls, is_bought, weights = np.hstack(examples)
    signs = {
        **{name: sign[customer.astype(int)] for name, sign in histories.customer_signs().items()},
        **{name: sign[item.astype(int)] for name, sign in histories.item_signs().items()},
        "pull": pulls,
    }
    return _coefficients(signs, is_bought > 0, weights, _USUAL_NEW)


def _coefficients(signs: Signs, is_bought: Flags, weights: Floats, usual: Mapping[str, float]) -> dict[str, float]:
    prior = np.array([usual.get(name, 0.0) for name in signs])
    fitted = fit_logistic(np.column_stack(list(signs.values())), is_bought, weights, prior)
    return dict(zip(signs, fitted.tolist(), strict=True))


def _weighted(signs: Signs, coefficients: Mapping[str, float]) -> Floats:
    return np.asarray(sum(coefficients[name] * sign for name, sign in signs.items()), np.float64)
