"""The walk that defines a Boolean query: one document at a time, over its clauses' scorers."""

from collections.abc import Sequence

from typing_extensions import override

from pyrank.index import NO_MORE_DOCS
from pyrank.search.baseline import Baseline
from pyrank.search.queries.wrapping import WrappingScorer
from pyrank.search.scorer import Scorer, cost_of


class BooleanScorer(Scorer):
    def __init__(
        self,
        must: Sequence[Scorer] = (),
        should: Sequence[Scorer] = (),
        filter: Sequence[Scorer] = (),
        must_not: Sequence[Scorer] = (),
        minimum_should: int = 1,
    ) -> None:
        self.must, self.should, self.must_not = must, should, must_not
        self.required = sorted([*must, *filter], key=cost_of)
        self.minimum_should = minimum_should

    @override
    def next_doc(self) -> int:
        return self._match_from(self.doc + 1)

    @override
    def advance(self, target: int) -> int:
        return self._match_from(target) if target > self.doc else self.doc

    def _match_from(self, target: int) -> int:
        doc = self._candidate_from(target)
        while doc != NO_MORE_DOCS and not self._accepts(doc):
            doc = self._candidate_from(doc + 1)
        self.doc = doc
        return doc

    def _candidate_from(self, target: int) -> int:
        if target >= NO_MORE_DOCS:
            return NO_MORE_DOCS
        if self.required:
            return align(self.required, target)
        return min((_move(scorer, target) for scorer in self.should), default=NO_MORE_DOCS)

    def _accepts(self, doc: int) -> bool:
        if sum(_move(scorer, doc) == doc for scorer in self.should) < self.minimum_should:
            return False
        return all(_move(scorer, doc) != doc for scorer in self.must_not)

    def matching(self) -> list[Scorer]:
        """Give the scorers that add to the current document's score."""
        return [scorer for scorer in (*self.must, *self.should) if scorer.doc == self.doc]

    @override
    def score(self) -> float:
        # Not `sum`, which rounds differently from Python 3.12 on.
        total = 0.0
        for scorer in self.matching():
            total += float(scorer.score())
        return total

    @property
    @override
    def cost(self) -> int:
        return cost_of(self.required[0]) if self.required else sum(map(cost_of, self.should))


def align(scorers: Sequence[Scorer], target: int) -> int:
    """Leapfrog scorers to the first document at or after `target` that they all match."""
    while True:
        for scorer in scorers:
            if _move(scorer, target) > target:
                target = scorer.doc
                break
        else:
            return target
        if target == NO_MORE_DOCS:
            return target


def _move(scorer: Scorer, target: int) -> int:
    """Bring a scorer to `target` or beyond, by a plain step where that is enough."""
    if scorer.doc >= target:
        return scorer.doc
    return scorer.next_doc() if scorer.doc == target - 1 else scorer.advance(target)


class BaselineScorer(WrappingScorer):
    """Adds a baseline to another scorer's scores, or with sign -1 takes it away.

    Under query likelihood a hit scores every clause's baseline, plus what each match gains on it.
    """

    def __init__(self, inner: Scorer, baseline: Baseline, base: int, sign: int) -> None:
        super().__init__(inner)
        self.baseline, self.base, self.sign = baseline, base, sign

    @override
    def score(self) -> float:
        return super().score() + self.sign * float(self.baseline.at(self.base + self.doc))
