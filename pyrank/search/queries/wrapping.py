"""A base for queries that match what another query matches, and only change its scores."""

from typing_extensions import override

from pyrank.search.scorer import Scorer, cost_of


class WrappingScorer(Scorer):
    """Follows another scorer from match to match. A subclass overrides `score`."""

    def __init__(self, inner: Scorer) -> None:
        self.inner = inner

    @override
    def next_doc(self) -> int:
        self.doc = self.inner.next_doc()
        return self.doc

    @override
    def advance(self, target: int) -> int:
        self.doc = self.inner.advance(target)
        return self.doc

    @override
    def score(self) -> float:
        return float(self.inner.score())

    @property
    @override
    def cost(self) -> int:
        return cost_of(self.inner)
