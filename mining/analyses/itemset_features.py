"""`ItemsetFeatures`, a scikit-learn transformer from baskets to the itemsets that they hold."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from lockedroom.errors import InvalidError
from mining.analyses.frequent_itemsets import frequent_itemsets
from mining.analyses.new_baskets import same_items
from mining.baskets.data import Baskets
from mining.baskets.reading import read_baskets
from mining.itemsets.basket_index import baskets_with, index_baskets
from mining.itemsets.search import Kind
from mining.tables.cells import is_collection, normalize_text


class ItemsetFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Mines itemsets in `fit`, and gives a column for each in `transform`: 1 for the baskets that hold it.

    Baskets are lists of items, `Baskets`, or a one-hot array, frame or sparse matrix, in which a value above 0 means
    that the item is held. The parameters are those of `frequent_itemsets`. After `fit`, `itemsets_` has each column's
    items, `support_` their share of the baskets, and `min_count_` the threshold.

    >>> features = ItemsetFeatures(min_count=2).fit([["tea", "milk"], ["tea", "milk", "jam"], ["tea"]])
    >>> features.get_feature_names_out().tolist()
    ['tea', 'milk', 'milk & tea']
    >>> features.transform([["milk", "rum"]]).toarray().tolist()
    [[0.0, 1.0, 0.0]]
    """

    def __init__(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        top_k: int | None = None,
        kind: Kind = "frequent",
        max_length: int | None = None,
    ) -> None:
        self.min_support = min_support
        self.min_count = min_count
        self.top_k = top_k
        self.kind = kind
        self.max_length = max_length

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803 (scikit-learn's name)
        """Mine the itemsets of the baskets `X`. `y` is ignored."""
        if _is_one_hot(X):
            baskets = _numbered(self._held(X, reset=True))
            self._items, self._codes = self._column_names(), None
        else:
            baskets = _read(X)
            self._items, self._codes = list(baskets.items), baskets.codes
            for of_columns in "n_features_in_", "feature_names_in_":
                self.__dict__.pop(of_columns, None)
        found = frequent_itemsets(baskets, **self.get_params())
        table, numbers = found.to_arrow(), {name: number for number, name in enumerate(baskets.items)}
        self._itemsets = [[numbers[name] for name in names] for names in table["items"].to_pylist()]
        self.itemsets_ = [tuple(self._items[item] for item in items) for items in self._itemsets]
        self.support_, self.min_count_ = table["support"].to_numpy(), found.min_count
        return self

    def transform(self, X: Any) -> Any:  # noqa: N803
        """Return a sparse matrix of the baskets by the itemsets. An item that `fit` did not see is ignored."""
        check_is_fitted(self)
        held = self._in_fitted_terms(X).sorted_indices()
        index = index_baskets(held)
        holders = [baskets_with(index, np.array(items, np.int32)) for items in self._itemsets]
        starts = np.cumsum([0, *map(len, holders)])
        rows = np.concatenate([np.empty(0, np.int32), *holders])
        # Unlike an array, a matrix narrows its indices to the 32 bits that many estimators insist on.
        features = sparse.csc_matrix((np.ones(len(rows)), rows, starts), (held.shape[0], len(holders))).tocsr()
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return features if output == "default" else features.toarray()  # `set_output` makes no frame of a sparse one

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """Return each column's name, which is its items joined by ` & `."""
        check_is_fitted(self)
        names = self._column_names(input_features) if hasattr(self, "n_features_in_") else self._items
        return np.array([" & ".join(names[item] for item in items) for items in self._itemsets], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _in_fitted_terms(self, source: Any) -> sparse.csr_array:
        """Return a matrix of the baskets by the items that `fit` saw."""
        if hasattr(self, "n_features_in_"):
            if _is_one_hot(source):
                return self._held(source, reset=False)
        elif _is_matrix(source) and not isinstance(source, pd.DataFrame):
            raise InvalidError("This was fitted to named items, and a matrix has no names. Give lists or a frame.")
        baskets = _read(source)
        return baskets.matrix() @ same_items(baskets, list(map(normalize_text, self._items)), self._codes)

    def _held(self, source: Any, *, reset: bool) -> sparse.csr_array:
        return sparse.csr_array(validate_data(self, source, reset=reset, accept_sparse="csr") > 0)

    def _column_names(self, given: Sequence[str] | None = None) -> list[str]:
        return list(OneToOneFeatureMixin.get_feature_names_out(self, given))


def _is_matrix(source: Any) -> bool:
    """Whether this is an array, a frame or a sparse matrix, and not a column of lists."""
    if sparse.issparse(source):
        return True
    if not hasattr(source, "__array__"):
        return False
    first = np.asarray(source.iloc[:1] if isinstance(source, pd.DataFrame) else source).flat[:1]
    return not any(map(is_collection, first))


def _is_one_hot(source: Any) -> bool:
    """Whether the columns stand for items. They do in equally long lists of flags or fractions too."""
    if not isinstance(source, list) or not all(isinstance(row, list) and len(row) == len(source[0]) for row in source):
        return _is_matrix(source)
    return bool(source and source[0]) and all(
        isinstance(cell, float) or cell in (0, 1) for row in source for cell in row
    )


def _read(source: Any) -> Baskets:
    if isinstance(source, Baskets):
        return source
    if hasattr(source, "__array__") and not _is_matrix(source) and source.shape[1:] in ((), (1,)):
        return read_baskets(np.asarray(source).ravel().tolist())  # without an index, whose repeats would merge rows
    if isinstance(source, pd.DataFrame) and _is_matrix(source):
        return read_baskets((source > 0).reset_index(drop=True))
    return read_baskets(source)


def _numbered(held: sparse.csr_array) -> Baskets:
    """Make baskets whose items' names sort as the columns do."""
    held, (rows, columns) = held.sorted_indices(), held.shape
    names = [f"{column:010}" for column in range(columns)]
    return Baskets(held.indptr.astype(np.int64), held.indices.astype(np.int32), names, pa.nulls(rows))
