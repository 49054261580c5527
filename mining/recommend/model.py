"""The fitted model and its file, which holds plain arrays in a zip and no pickle.

The file uses the names of the fields of `BookStats`, `PairRules`, `ClassicRules` and `Tuning`, so they are fixed.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from lockedroom.arrays import Flags, Floats, Ints
from lockedroom.errors import MalformedError
from mining.array_file import read_arrays, write_arrays
from mining.recommend.tuning import Tuning

FORMAT_VERSION = 3


class PairRules(NamedTuple):
    """Weighted rules from one book to another. Those from book `b` are the rows `starts[b]:starts[b + 1]`."""

    starts: Ints
    target: Ints
    weight: Floats
    together: Ints  # readers who liked both
    alone: Floats  # the weight for a reader who has rated no offered book

    @classmethod
    def empty(cls, books: int, rules: int) -> "PairRules":
        (target, together), (weight, alone) = np.empty((2, rules), np.int32), np.empty((2, rules), np.float32)
        return cls(np.zeros(books + 1, np.int64), target, weight, together, alone)

    def trimmed(self) -> "PairRules":
        """The rules without the room that they did not fill."""
        columns: list[Any] = [column[: self.starts[-1]] for column in self[1:]]
        return PairRules(self.starts, *columns)


class ClassicRules(NamedTuple):
    """Association rules with one consequent, the `target`, and up to three books in the antecedent.

    The rules whose antecedent begins with book `b` are the rows `starts[b]:starts[b + 1]`.
    """

    starts: Ints
    antecedent: Ints  # a row of books, filled up with -1
    target: Ints
    together: Ints  # readers who liked the antecedent and the target
    antecedent_likes: Ints

    @classmethod
    def none(cls, books: int) -> "ClassicRules":
        empty = np.zeros(0, np.int32)
        return cls(np.zeros(books + 1, np.int64), empty.reshape(0, 1), empty, empty, empty)


Rules = TypeVar("Rules", PairRules, ClassicRules)


class BookStats(NamedTuple):
    """Each book's counts from the training ratings."""

    readers: Ints
    likes: Ints
    starred: Ints  # ratings that have stars
    stars: Floats  # their sum
    regressed: Flags  # whether it took part in the regression


@dataclass(frozen=True)
class Model:
    """All that is fitted from the ratings: the books' counts, and the rules of both methods."""

    tuning: Tuning
    liking_readers: int  # those who liked any book
    stats: BookStats
    pairs: PairRules
    classic: ClassicRules

    def with_min_readers(self, min_readers: int) -> "Model":
        """The model without its rules of fewer readers. Only a new fit can bring rarer rules back."""
        if min_readers <= self.tuning.min_readers:
            return self
        return replace(
            self,
            tuning=replace(self.tuning, min_readers=min_readers),
            pairs=_common_rules(self.pairs, min_readers),
            classic=_common_rules(self.classic, min_readers),
        )

    def thresholded(self, counts: Ints) -> Ints:
        """The counts of readers, with those below `min_readers` set to 0."""
        return np.where(counts >= self.tuning.min_readers, counts, 0)

    def extended(self, books: int) -> "Model":
        """Pad the model for a catalogue that has grown to `books`. The new books have no ratings and no rules."""
        if books == len(self.stats.readers):
            return self
        added = (0, books - len(self.stats.readers))
        return Model(
            self.tuning,
            self.liking_readers,
            BookStats(*(np.pad(column, added) for column in self.stats)),  # type: ignore[arg-type]
            self.pairs._replace(starts=np.pad(self.pairs.starts, added, "edge")),
            self.classic._replace(starts=np.pad(self.classic.starts, added, "edge")),
        )

    def of_books(self, kept: Flags) -> "Model":
        """The model for a catalogue that has only the flagged books left. Every rule that names another one goes."""
        if kept.all():
            return self
        position = np.append(np.cumsum(kept) - 1, -1).astype(np.int32)  # the last is for an antecedent's filling
        pairs = _rules_among(self.pairs, kept, kept[self.pairs.target])
        is_whole = kept[self.classic.target] & np.append(kept, True)[self.classic.antecedent].all(axis=1)
        classic = _rules_among(self.classic, kept, is_whole)
        return Model(
            self.tuning,
            self.liking_readers,
            BookStats(*(column[kept] for column in self.stats)),  # type: ignore[arg-type]
            pairs._replace(target=position[pairs.target]),
            classic._replace(target=position[classic.target], antecedent=position[classic.antecedent]),
        )

    def save(self, path: Path, notes: Mapping[str, Any] | None = None) -> None:
        """Write the file atomically. `notes` are the caller's own data, and must be fit for JSON."""
        header = {
            "format": FORMAT_VERSION,
            "tuning": asdict(self.tuning),
            "liking_readers": self.liking_readers,
            "notes": notes or {},
        }
        write_arrays(path, header, {"tallies": self.stats, "pairs": self.pairs, "classic": self.classic})

    @classmethod
    def load(cls, path: Path) -> tuple[Self, dict[str, Any]]:
        """Read a model and the notes that were saved with it."""
        header, arrays = read_arrays(path, FORMAT_VERSION)
        try:
            arrays.setdefault("pairs.alone", arrays["pairs.weight"])  # before format 3, every book was offered
            stats, pairs, classic = (
                [arrays[f"{name}.{field}"] for field in part._fields]
                for name, part in (("tallies", BookStats), ("pairs", PairRules), ("classic", ClassicRules))
            )
        except KeyError:
            raise MalformedError(f"{path} holds no recommender of books.") from None
        constants: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in header["tuning"].items()
        }
        constants.setdefault("min_readers", 0)  # format 1 has rules of any count
        constants.setdefault("confidence_fade", 1)  # as the other constants were tuned before format 3
        model = cls(
            Tuning(**constants), header["liking_readers"], BookStats(*stats), PairRules(*pairs), ClassicRules(*classic)
        )
        return model, header["notes"]


def _common_rules(rules: Rules, min_readers: int) -> Rules:
    return _chosen_rules(rules, rules.together >= min_readers)


def _rules_among(rules: Rules, books: Flags, wanted: Flags) -> Rules:
    """The wanted rules from the flagged books, with `starts` for those books only."""
    chosen = _chosen_rules(rules, wanted & np.repeat(books, np.diff(rules.starts)))
    return chosen._replace(starts=chosen.starts[np.append(books, True)])


def _chosen_rules(rules: Rules, wanted: Flags) -> Rules:
    kept = np.flatnonzero(wanted)
    columns: list[Any] = [column[kept] for column in rules[1:]]
    return type(rules)(np.searchsorted(kept, rules.starts), *columns)
