"""Explains a recommendation: the votes that make up a book's score become its reasons."""

from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter

from lockedroom.arrays import Floats, Ints
from mining.recommend.answers import Method, RatedBook, Reason, Recommendation
from mining.recommend.book import plain_number
from mining.recommend.catalogue import Catalogue
from mining.recommend.indexes import NONE
from mining.recommend.model import Model
from mining.recommend.tag_affinity import TagAffinity
from mining.recommend.votes import AUTHOR, CLASSIC, PAIR, History, Scores

MAX_REASONS = 5

Vote = tuple[int, int, int, int, float]
_weight = itemgetter("weight")


class Explainer:
    """Builds one reader's recommendations with their reasons.

    `totals` are the final scores. `leads_to` gives the later book of a series whose score a book took over.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        model: Model,
        tags: TagAffinity,
        history: History,
        scores: Scores,
        totals: Floats,
        leads_to: Ints | None,
    ) -> None:
        self._books = catalogue.books
        self._model = model
        self._scores = scores
        self._totals = totals
        self._leads_to = leads_to
        self._tags = tags
        self._voters = history.book.tolist()
        self._stars = dict(zip(self._voters, history.stars.tolist(), strict=True))
        self._liked = history.book[scores.voters.liked > 0].tolist()

    @cached_property
    def _tag_holders(self) -> dict[int, list[int]]:
        return self._tags.holders(self._liked)

    def item(self, book: int, top_votes: Sequence[Vote], method: Method) -> Recommendation:
        """The recommendation of one book, from its largest votes."""
        base_rate = self._model.stats.likes.item(book) / (self._model.liking_readers or 1)
        if method == "confidence" and top_votes[0][1] in (PAIR, CLASSIC) and top_votes[0][-1]:
            reasons = [self._reason(top_votes[0], base_rate)]  # the best rule is the whole score
        else:
            reasons = [self._reason(vote, base_rate) for vote in top_votes if vote[-1]] + self._general_reasons(book)
            reasons.sort(key=_weight, reverse=True)
            del reasons[MAX_REASONS:]
        total = self._totals.item(book)
        rest = total - sum(map(_weight, reasons))
        return {
            "book": self._books[book].fields(),
            "score": total,
            "because": reasons,
            "other_weight": rest if rest > total * 1e-12 else 0.0,
        }

    def _reason(self, vote: Vote, base_rate: float) -> Reason:
        """Describe one vote. `base_rate` is the share of readers who liked the recommended book, for the lift."""
        _, kind, voter, rule, weight = vote
        antecedent = [self._rated(book := self._voters[voter])]
        if kind == PAIR:
            together, antecedent_likes = self._model.pairs.together.item(rule), self._model.stats.likes.item(book)
        elif kind == CLASSIC:
            classic = self._model.classic
            antecedent = [self._rated(each) for each in classic.antecedent[rule].tolist() if each != NONE]
            together, antecedent_likes = classic.together.item(rule), classic.antecedent_likes.item(rule)
        else:
            return {"kind": "author" if kind == AUTHOR else "series", "weight": weight, "antecedent": antecedent}
        return {
            "kind": "rule",
            "weight": weight,
            "antecedent": antecedent,
            "count": together,
            "support": together / self._model.liking_readers,
            "confidence": together / antecedent_likes,
            "lift": together / antecedent_likes / base_rate,
        }

    def _rated(self, book: int) -> RatedBook:
        return {"id": self._books[book].id, "title": self._books[book].title, "rating": plain_number(self._stars[book])}

    def _general_reasons(self, book: int) -> list[Reason]:
        """The reasons that come from no single book of the reader's."""
        reasons: list[Reason] = []
        if weight := self._scores.tags.item(book):
            tags, own = self._tags.shared(book, self._scores.taste, self._tag_holders)
            reasons.append({"kind": "tag", "weight": weight, "antecedent": list(map(self._rated, own)), "tags": tags})
        if weight := self._scores.subgenre.item(book):
            reasons.append({"kind": "subgenre", "weight": weight, "antecedent": []})
        if weight := self._scores.popular.item(book):
            reasons.append({"kind": "popular", "weight": weight, "antecedent": []})
        if self._leads_to is not None and self._leads_to.item(book) != NONE:
            later = self._books[self._leads_to.item(book)]
            weight = self._totals.item(book) - self._scores.total.item(book)
            reasons.append(
                {
                    "kind": "series",
                    "weight": weight,
                    "antecedent": [],
                    "leads_to": {"id": later.id, "title": later.title},
                }
            )
        return reasons
