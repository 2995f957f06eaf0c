"""The contract of a Scorer: one pass over the documents of one segment that match a query."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from inspect import getattr_static
from typing import Any, NamedTuple

import numpy as np

from pyrank.arrays import Floats, Ints
from pyrank.errors import ModelError
from pyrank.index import NO_MORE_DOCS
from pyrank.search.overriding import Default, drop_stale, is_stale


class Matches(NamedTuple):
    """Documents in ascending order, each with its score."""

    docs: Ints
    scores: Floats


class Scorer(ABC):
    """Steps through matching documents in ascending order, and scores the one that it is on.

    A subclass keeps `doc` up to date, and writes `next_doc` and `score`. It need not skip deleted
    documents: the searcher does.
    """

    # -1 before the first step, and `NO_MORE_DOCS` for good after the last.
    doc: int = -1

    @abstractmethod
    def next_doc(self) -> int:
        """Move to the next match, and give `doc`."""

    @abstractmethod
    def score(self) -> float:
        """Score the current document. Called only while the scorer is on a match."""

    def advance(self, target: int) -> int:
        """Move to the first match at or after `target`, or stay if already there. Give `doc`."""
        while (previous := self.doc) < target and previous != NO_MORE_DOCS:
            self.next_doc()
            if self.doc <= previous:
                name = type(self).__name__
                raise ModelError(
                    f"{name}.next_doc() must move `doc` on, but it is {self.doc} after {previous}"
                )
        return self.doc

    @property
    def cost(self) -> int:
        """Roughly how many documents match. The cheapest scorer leads a conjunction."""
        return NO_MORE_DOCS

    def drain(self) -> Matches:
        """Score all the remaining matches in bulk."""
        docs, scores, previous = [], [], self.doc
        while (doc := self.next_doc()) != NO_MORE_DOCS:
            if doc is None or doc <= previous:
                name = type(self).__name__
                raise ModelError(f"{name}.next_doc() must ascend, but gave {doc} after {previous}")
            docs.append(previous := doc)
            scores.append(self.score())
        return Matches(np.array(docs, np.int32), np.array(scores, np.float64))

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        drop_stale(cls, Scorer, {"drain": ("next_doc", "score")})
        if cls.advance is not Scorer.advance and is_stale(cls, "advance", ["next_doc"]):
            cls.advance = _by_steps(cls.advance)  # type: ignore[method-assign, assignment]
        # An inherited `cost` is only a default, so `self.cost = ...` must be able to replace it.
        cost = getattr_static(cls, "cost")
        if isinstance(cost, property) and cost.fget and not cost.fset:
            cls.cost = Default(cost.fget)  # type: ignore[method-assign, assignment]


def cost_of(scorer: Scorer) -> int:
    """Read `cost`, which a subclass may have written as a method, as Lucene has it."""
    cost: Any = scorer.cost
    return int(cost() if callable(cost) else cost)


def _by_steps(inherited: Callable[[Scorer, int], int]) -> Callable[[Scorer, int], int]:
    """Make `advance` obey a newer `next_doc`, which may itself rest on the inherited `advance`."""

    def advance(self: Scorer, target: int) -> int:
        if vars(self).get("_is_stepping"):
            return inherited(self, target)
        vars(self)["_is_stepping"] = True
        try:
            return Scorer.advance(self, target)
        finally:
            vars(self)["_is_stepping"] = False

    return advance
