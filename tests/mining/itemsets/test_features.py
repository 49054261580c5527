"""`ItemsetFeatures`, against brute force and scikit-learn's own checks."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import estimator_checks

from mining import InvalidError, ItemsetFeatures, read_baskets
from tests.mining import brute_force

ITEMS = list("fedcba")
HELD = np.random.default_rng(0).random((80, len(ITEMS))) < 0.45
FRAME = pd.DataFrame(HELD, columns=ITEMS)
LISTS = [[item for item, is_held in zip(ITEMS, row, strict=True) if is_held] for row in HELD]
INPUTS = {
    "lists": LISTS,
    "series": pd.Series(LISTS, index=[7] * len(LISTS)),
    "baskets": read_baskets(LISTS),
    "frame": FRAME,
    "array": HELD,
    "counts": 3 * HELD,
    "lists of flags": HELD.astype(int).tolist(),
    "sparse": sparse.coo_array(HELD),
}


def expected(itemsets, baskets):
    return [[float(set(itemset) <= set(basket)) for itemset in itemsets] for basket in baskets]


@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize("form", INPUTS)
def test_a_column_marks_the_baskets_that_hold_a_mined_itemset(form, kind):
    features = ItemsetFeatures(min_count=6, kind=kind)
    matrix = features.fit_transform(INPUTS[form])
    itemsets = [tuple(sorted(name.split(" & "))) for name in features.get_feature_names_out(ITEMS)]
    assert sorted(itemsets) == sorted(tuple(items) for items, _ in brute_force.itemsets(LISTS, 6, kind))
    assert matrix.toarray().tolist() == expected(itemsets, LISTS)
    assert features.support_ == pytest.approx(matrix.toarray().mean(axis=0))


@pytest.mark.parametrize("fitted_to", ["lists", "frame"])
def test_new_baskets_are_matched_by_name(fitted_to):
    features = pickle.loads(pickle.dumps(ItemsetFeatures(top_k=20).fit(INPUTS[fitted_to])))
    new = [["a", "rum", "c"], [], ["rum"], ["b", "a", "a"]]
    assert features.transform(new).toarray().tolist() == expected(features.itemsets_, new)
    assert features.transform(FRAME).toarray().tolist() == expected(features.itemsets_, LISTS)
    assert features.transform([[]]).shape == (1, 20)


def test_numbers_are_items_too():
    features = ItemsetFeatures(min_count=2).fit([[0, 1], [0, 1], [2, 5]])
    assert features.transform([[0, 1]]).toarray().tolist() == [[1, 1, 1]]
    with pytest.raises(InvalidError, match="no names"):
        features.transform(HELD)


def test_a_frame_has_the_itemsets_names():
    frame = pd.DataFrame({"items": [["tea", "milk"], ["tea"]]}, index=["x", "y"])
    columns = make_column_transformer((ItemsetFeatures(min_count=1), ["items"]), verbose_feature_names_out=False)
    found = columns.set_output(transform="pandas").fit_transform(frame)
    assert found.to_dict("index")["y"] == {"tea": 1, "milk": 0, "milk & tea": 0}


def test_a_search_finds_that_pairs_are_needed():
    either = FRAME["a"] ^ FRAME["b"]
    pipeline = make_pipeline(ItemsetFeatures(min_support=0.05), LinearSVC())
    search = GridSearchCV(pipeline, {"itemsetfeatures__max_length": [1, 2]}, cv=2).fit(LISTS, either)
    assert search.best_params_ == {"itemsetfeatures__max_length": 2}


@estimator_checks.parametrize_with_checks([ItemsetFeatures(top_k=20)])
def test_scikit_learn_accepts_it(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    check(estimator)


# The two checks of pandas output do not apply: they hand the default output, which is sparse, to DataFrame().
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
    ],
)
def test_it_passes_the_further_checks_of_names_and_output(check):
    check("ItemsetFeatures", ItemsetFeatures(top_k=20))
