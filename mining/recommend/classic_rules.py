"""Fits the association rules of `method=confidence`, from the frequent itemsets of liked books.

Pairs that are too rare to be frequent, or that begin with a book that is not offered, are covered by `pair_rules`.
"""

import numpy as np

from lockedroom.arrays import Ints
from lockedroom.jit import kernel, step
from mining.itemsets.search import ItemsetQuery
from mining.itemsets.tree import ROOT, ItemsetTree, padded_items
from mining.miners.compiled import CompiledMiner
from mining.recommend.model import ClassicRules
from mining.recommend.ratings import Ratings
from mining.recommend.tuning import Tuning
from mining.rules.lookup import ItemsetIndex, find, index_itemsets

_LIKES_FOR_EACH_COUNT = 20_000  # the threshold rises with the data, which keeps the search short


def fit_classic_rules(ratings: Ratings, books: int, tuning: Tuning) -> ClassicRules:
    """Mine the rules, raising the minimum count until the itemsets are few enough to keep."""
    likes = ratings.where(ratings.liked())
    baskets = likes.matrix(np.ones(len(likes.book), bool), books)
    min_count = max(tuning.classic_min_count, tuning.min_readers, len(likes.book) // _LIKES_FOR_EACH_COUNT)
    longest = tuning.classic_max_antecedent + 1
    miner = CompiledMiner(baskets)
    while (found := miner.itemsets(ItemsetQuery(min_count, max_length=longest), tuning.classic_max_itemsets)) is None:
        min_count += (min_count + 1) // 2
    tree = found.tree
    rules = np.empty((longest * len(tree.parent), 3), np.int32)
    size = _find_improving_rules(rules, tree, index_itemsets(tree, books), float(tuning.classic_shrink))
    itemset, antecedent, target = rules[:size].T
    antecedent_books = padded_items(tree, antecedent, tuning.classic_max_antecedent)
    order = np.argsort(antecedent_books[:, 0], kind="stable")
    return ClassicRules(
        np.searchsorted(antecedent_books[order, 0], np.arange(books + 1)),
        antecedent_books[order],
        target[order],
        tree.counts[itemset[order]],
        tree.counts[antecedent[order]],
    )


@kernel
def _find_improving_rules(rules: Ints, tree: ItemsetTree, index: ItemsetIndex, shrink: float) -> int:
    """Write (itemset, antecedent, target) for each rule that beats those with one book fewer. Returns how many."""
    size = 0
    for node, parent in enumerate(tree.parent):
        if parent == ROOT:
            continue
        link = node
        while link != ROOT:
            target = tree.item[link]
            antecedent = find(index, index.node_code[node] - index.item_code[target])
            weight = tree.counts[node] / (tree.counts[antecedent] + shrink)
            if weight > _best_shorter_rule(tree, index, antecedent, target, shrink):
                rules[size, 0], rules[size, 1], rules[size, 2] = node, antecedent, target
                size += 1
            link = tree.parent[link]
    return size


@step
def _best_shorter_rule(tree: ItemsetTree, index: ItemsetIndex, antecedent: int, target: int, shrink: float) -> float:
    """The best shrunk confidence among the rules that lack one book of this antecedent."""
    best = 0.0
    link = ROOT if tree.parent[antecedent] == ROOT else antecedent
    while link != ROOT:
        shorter = index.node_code[antecedent] - index.item_code[tree.item[link]]
        together = tree.counts[find(index, shorter + index.item_code[target])]
        best = max(best, together / (tree.counts[find(index, shorter)] + shrink))
        link = tree.parent[link]
    return best
