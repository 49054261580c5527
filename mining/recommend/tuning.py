"""The recommender's hyperparameters. `benchmarks/tune_books.py` chooses them on validation data."""

from dataclasses import dataclass

MIN_READERS = 3


@dataclass(frozen=True)
class Tuning:
    """The hyperparameters of fitting and scoring. A saved model holds them by name.

    A book's `kin` are the books of the same author or series, and all the rest are `other`.
    """

    min_readers: int = MIN_READERS  # the fewest that a rule, or a book's popularity, may rest on

    # The strength of a rating of one to five stars...
    fit_curve: tuple[float, ...] = (0.5, 0.5, 0.7, 1, 1)  # as a sign of taste, when weights are fitted
    kin_curve: tuple[float, ...] = (0, 0.25, 0.5, 1, 1)  # as a vote for the same author or series
    other_curve: tuple[float, ...] = (0, 0.5, 0.9, 1, 1)  # as a vote for other authors

    # Exponents that keep avid readers, and the fans of one author, from outvoting the rest.
    reader_damping: float = 0.17
    fit_author_damping: float = 0.15
    kin_damping: float = 0.1
    other_damping: float = 0.3
    unoffered_appetite: float = 0.1  # what a book that is not offered adds to being avid

    # The ridge regression of each book on all the others.
    ridge: float = 40  # the L2 regularization
    ridge_per_reader: float = 0.5
    author_prior: float = 7.5  # pseudo-readers who liked all of an author's books
    series_prior: float = 8
    series_decay: float = 0.85  # for each step between two books of a series
    sweeps: int = 18  # of the coordinate descent, each of which takes steps of half the gain
    dense_books: int = 10_000  # the most read ones, which take part
    tail_scale: float = 0.33  # of a plain rule, for a pair that is outside the regression

    # Adjustments to the fitted weights.
    other_scale: float = 0.75
    unoffered_scale: float = 1  # in its place, for a rule from a book that is not offered
    same_year_bonus: float = 0.4
    year_span: float = 4
    popularity_damping: float = 0.07
    rules_per_book: int = 200
    rules_per_unoffered_book: int = 50
    alone_fade: float = 1  # the offered books on a shelf with which a rule's two weights count alike

    # Plain confidence, which helps most when a reader has liked few books.
    confidence_share: float = 0.5
    confidence_fade: float = 2.2  # the liked books past which that share falls, by their square
    confidence_shrink: float = 20

    # Content-based votes and popularity, which need no rules.
    author_vote: float = 0.04
    series_vote: float = 0.12
    rare_pair_scale: float = 0.25  # of those two, where both books are in the regression but have no rule
    subgenre_vote: float = 0.002
    popular_vote: float = 0.001

    # A book's vector of tags, and a reader's.
    tag_decay: float = 0.75  # for each tag that the book lists before it
    tag_shrink: float = 20  # books, which keep a tag of a handful from outweighing the rest
    tag_slack: float = 5  # added to its squared length before it is scaled, so that one common tag says little
    setting_weight: float = 0.65  # of a place, a period or a theme, beside a kind
    tag_consensus: float = 5  # an exponent on the share of the reader's books that have the tag

    # What a book gains by its tags.
    tag_vote: float = 11
    tag_popularity: float = 0.25  # an exponent on its popularity
    tag_fade: float = 3.5  # the liked books on a shelf that halve the gain
    unrated_rank: float = 0.15  # the share of rated books that an unrated one is taken to be more popular than
    new_book_rank: float = 0.6  # in its place, for a book that may be too new to have been rated
    unrated_floor: float = 0.02  # the share of its gain that does not fade

    # Classic rules, for `method=confidence`.
    classic_shrink: float = 20
    classic_min_count: int = 5
    classic_max_antecedent: int = 3
    classic_max_itemsets: int = 1_000_000
