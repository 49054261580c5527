"""Scores the catalogue for one reader, and explains the books that come out on top."""

from functools import cached_property

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from mining.recommend import reranking, votes
from mining.recommend.answers import Method, Mode, Recommendation
from mining.recommend.catalogue import Catalogue
from mining.recommend.explanations import MAX_REASONS, Explainer
from mining.recommend.indexes import NONE
from mining.recommend.model import Model
from mining.recommend.tag_affinity import TagAffinity
from mining.recommend.tuning import Tuning
from mining.recommend.votes import DISLIKED_UP_TO, Blend, History, Scores, Voters

_BOOKS_PER_AUTHOR = 2
_AVERSION = 3  # the book whose tags are most like the disliked ones keeps a twentieth of its popularity
_BELOW_ANY_RULE = 1e-6  # scales the reasons that `confidence` falls back on


class Ranker:
    """Scores, re-ranks and explains books, for one reader at a time."""

    def __init__(self, catalogue: Catalogue, model: Model) -> None:
        self.catalogue = catalogue
        self.model = model
        self._curves = np.array([model.tuning.kin_curve, model.tuning.other_curve], np.float64)
        self._none_regressed = np.zeros(len(catalogue), bool)
        self._popularity = _popularity(model, catalogue.offered)
        self._subgenre_popularity = (1 + self._popularity) / 2
        self._tags = TagAffinity(catalogue, model.tuning)
        self._is_unrated = model.thresholded(model.stats.likes) == 0
        assumed = _assumed_popularity(self._popularity, self._is_unrated, catalogue, model.tuning)
        self._tag_vote = model.tuning.tag_vote * assumed**model.tuning.tag_popularity

    @cached_property
    def _diversified_popularity(self) -> Floats:
        return _diversified(self._popularity, self.catalogue)

    @cached_property
    def _translated(self) -> tuple[Ints, Ints]:
        """The books that have an English edition and are not one, and that edition of each."""
        work, is_english = self.catalogue.features.work, self.catalogue.english_edition & self.catalogue.offered
        english = np.full(len(work), NONE)
        english[work[is_english]] = np.flatnonzero(is_english)
        foreign = np.flatnonzero(~is_english & (english[work] != NONE))
        return foreign, english[work[foreign]]

    def score(self, history: History, method: Method) -> Scores:
        """Score every book from the reader's history: by rules, author, series, tags, sub-genre and popularity."""
        model, tuning, features = self.model, self.model.tuning, self.catalogue.features
        voters, likes = votes.voters_of(history, features, self._curves, tuning), model.stats.likes
        if method == "weighted":
            scale, regressed = 1.0, model.stats.regressed
            blend = self._blend(voters)
            by_rule = votes.weighted_votes(voters, model.pairs, likes, features.author, features.series, blend)
        else:
            scale, regressed = _BELOW_ANY_RULE, self._none_regressed
            shrink = float(tuning.classic_shrink)
            by_rule = votes.confidence_votes(voters, model.pairs, model.classic, likes, shrink)
        content_weights = votes.ContentWeights(
            scale * tuning.author_vote, scale * tuning.series_vote, tuning.series_decay, tuning.rare_pair_scale
        )
        by_content = votes.content_votes(voters, model.pairs, regressed, features, content_weights)
        taste, tags = self._by_tags(voters, scale)
        shares = votes.subgenre_shares(voters, features.subgenre, len(self.catalogue.subgenre_numbers))
        subgenre = (scale * tuning.subgenre_vote * shares).take(features.subgenre) * self._subgenre_popularity
        has_taste = len(by_rule) or len(by_content) or shares.any() or tags.any()
        popular = scale * tuning.popular_vote * self._popularity if has_taste else self._for_no_taste(history)
        total = tags + subgenre + popular
        votes.add_votes(by_content, total)
        (votes.add_votes if method == "weighted" else votes.keep_best_vote)(by_rule, total)
        return Scores(total, voters, by_rule, by_content, taste, tags, subgenre, popular)

    def _blend(self, voters: Voters) -> Blend:
        """Confidence counts for less as the reader likes more books, and the weight `alone` with more offered ones."""
        tuning, offered = self.model.tuning, voters.for_others @ self.catalogue.offered[voters.book]
        confidence = tuning.confidence_share / max(voters.liked.sum() / tuning.confidence_fade, 1) ** 2
        return Blend(1 / (1 + offered / tuning.alone_fade), confidence, float(tuning.confidence_shrink))

    def _by_tags(self, voters: Voters, scale: float) -> tuple[Floats, Floats]:
        """The reader's taste in tags, and what each book gains by it, which fades as the shelf grows.

        Books that are not offered set the taste only if the reader has liked no other.
        """
        tuning, of_offered = self.model.tuning, voters.for_tags * self.catalogue.offered[voters.book]
        taste = self._tags.taste(voters.book, of_offered if of_offered.any() else voters.for_tags)
        fade = 1 / (1 + (voters.liked.sum() / tuning.tag_fade) ** 3)
        gain = self._tag_vote * np.where(self._is_unrated, scale * max(fade, tuning.unrated_floor), scale * fade)
        return taste, self._tags.of_books(taste) * gain

    def _for_no_taste(self, history: History) -> Floats:
        """Varied, well-liked books that are unlike those which the reader disliked."""
        disliked = history.book[history.stars <= DISLIKED_UP_TO]
        likeness = self._tags.of_books(self._tags.taste(disliked, np.ones(len(disliked))))
        return np.asarray(self._diversified_popularity * np.exp(-_AVERSION * likeness / (likeness.max() or 1)))

    def rank(self, history: History, eligible: Flags, limit: int, method: Method, mode: Mode) -> list[Recommendation]:
        """Recommend the best of the `eligible` books. That array is changed in place."""
        scores = self.score(history, method)
        picked, totals, leads_to = self.choose(history, scores, eligible, limit, method, mode)
        best = votes.top_votes(scores, picked, MAX_REASONS)
        explainer = Explainer(self.catalogue, self.model, self._tags, history, scores, totals, leads_to)
        return [explainer.item(*each, method) for each in zip(picked.tolist(), best.tolist(), strict=True)]

    def choose(
        self, history: History, scores: Scores, eligible: Flags, limit: int, method: Method, mode: Mode
    ) -> tuple[Ints, Floats, Ints | None]:
        """Apply the mode. Returns the books to offer, all final scores, and the later book that each one leads to."""
        features, liked = self.catalogue.features, history.book[scores.voters.liked > 0]
        eligible[history.read] = False
        if mode == "ranked":
            return reranking.top_n(eligible, scores.total, features, limit, 0, history.book[:0]), scores.total, None
        reranking.exclude_other_editions(eligible, history.read, features.work, features.omnibus)
        eligible &= ~self.catalogue.is_pastiche
        foreign, english = self._translated
        eligible[foreign[eligible[english]]] = False
        for omnibus in history.read[features.omnibus[history.read]]:
            eligible[self.catalogue.parts_of(omnibus)] = False
        reranking.exclude_disliked_authors(eligible, history.book[history.stars == 1], liked, features)
        if mode == "discover":
            reranking.exclude_known_authors(eligible, np.append(history.read, history.book), features)
        elif mode == "continue":
            reranking.keep_only_liked_series(eligible, liked, features)
        per_author = _BOOKS_PER_AUTHOR if len(liked) else 1
        per_series, per_author = (1, len(eligible)) if mode == "continue" else (per_author, per_author)
        carry = method == "weighted"
        totals, leads_to = reranking.put_series_in_order(eligible, scores.total, features, per_series, carry=carry)
        return reranking.top_n(eligible, totals, features, limit, per_author, liked), totals, leads_to


def _popularity(model: Model, offered: Flags) -> Floats:
    """Score each offered book from 0 to 1. It is high if many readers liked the book, and few did not."""
    readers, likes = (model.thresholded(counts) * offered for counts in (model.stats.readers, model.stats.likes))
    usual = (likes.sum() + 1) / (readers.sum() + 1)
    popularity = likes * ((likes + 10 * usual) / (readers + 10)) ** 2
    return np.asarray(popularity / (popularity.max(initial=0) or 1), np.float64)


def _assumed_popularity(popularity: Floats, is_unrated: Flags, catalogue: Catalogue, tuning: Tuning) -> Floats:
    """The popularity, with a guess for the unrated books: a high one if a book may be newer than the rated ones."""
    year, is_known = catalogue.features.year, popularity > 0
    if not is_known.any():
        return np.ones(len(year))
    is_new = (year == 0) | (year >= np.quantile(year[is_known], 0.99))
    of_new, of_old = np.quantile(popularity[is_known], (tuning.new_book_rank, tuning.unrated_rank))
    return np.where(is_unrated, np.where(is_new, of_new, of_old), popularity)


def _diversified(popularity: Floats, catalogue: Catalogue) -> Floats:
    """Discount a book's popularity for each more popular book by its author or in its sub-genre."""
    author, subgenre = catalogue.features.author, catalogue.features.subgenre
    popularity = popularity / np.where(author == NONE, 1, _rank_within(author, popularity))
    return popularity / np.sqrt(_rank_within(subgenre, popularity))


def _rank_within(group: Ints, values: Floats) -> Floats:
    """Rank each value within its group, from 1 for the largest. Ties keep their order."""
    order = np.lexsort((-values, group))
    sizes = np.bincount(group - NONE)
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes) + 1
    return ranks
