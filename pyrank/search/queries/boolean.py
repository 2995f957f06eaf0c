"""Combine queries: some must match, some should, some must not."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import TYPE_CHECKING

from typing_extensions import override

from pyrank.index import IndexReader, Segment
from pyrank.search.baseline import combine_baselines
from pyrank.search.explanation import Explanation
from pyrank.search.plan import Clause, Plan
from pyrank.search.queries.boolean_scorer import BaselineScorer, BooleanScorer
from pyrank.search.queries.checks import check_count
from pyrank.search.queries.term import TermWeight
from pyrank.search.query import Query, as_queries
from pyrank.search.scorer import Matches, Scorer
from pyrank.search.weight import Weight

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher

_cost, _baseline = attrgetter("cost"), attrgetter("baseline")


@dataclass(frozen=True)
class BooleanQuery(Query):
    """A hit scores the sum of the `must` and `should` clauses that it matches.

    A `filter` clause must match but adds nothing. Without any `must` or `filter` clause, at least
    one `should` clause has to match, so `must_not` alone matches nothing.
    """

    must: Sequence[Query] = ()
    should: Sequence[Query] = ()
    must_not: Sequence[Query] = ()
    filter: Sequence[Query] = ()
    minimum_should_match: int = 0

    def __post_init__(self) -> None:
        for role in ("must", "should", "must_not", "filter"):
            object.__setattr__(self, role, as_queries(getattr(self, role)))
        check_count("minimum_should_match", self.minimum_should_match)

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        weigh = searcher.create_weight
        return BooleanWeight(
            list(map(weigh, self.must, repeat(boost))),
            list(map(weigh, self.should, repeat(boost))),
            list(map(weigh, self.filter)),
            list(map(weigh, self.must_not)),
            min(self.minimum_should_match, len(self.should) + 1),
        )

    @override
    def children(self) -> Sequence[Query]:
        return (*self.must, *self.should, *self.filter, *self.must_not)

    @override
    def scored_terms(self) -> Sequence[str]:
        return [term for query in (*self.must, *self.should) for term in query.scored_terms()]


class BooleanWeight(Weight):
    def __init__(
        self,
        must: Sequence[Weight] = (),
        should: Sequence[Weight] = (),
        filter: Sequence[Weight] = (),
        must_not: Sequence[Weight] = (),
        minimum_should: int = 0,
    ) -> None:
        # Rarest first: those clauses bring the candidates, and the common ones are only probed.
        self.must, self.should = must and sorted(must, key=_cost), sorted(should, key=_cost)
        self.filter, self.must_not = filter, must_not
        self.minimum_should = minimum_should if must or filter else max(minimum_should, 1)
        if any(map(_baseline, should)) or (must and any(map(_baseline, must))):
            self.baseline = combine_baselines(map(_baseline, (*self.must, *self.should)))

    @cached_property
    def cost(self) -> int:  # type: ignore[override]
        required = [*self.must, *self.filter]
        return int(min(map(_cost, required)) if required else sum(map(_cost, self.should)))

    @override
    def scorer(self, segment: Segment) -> Scorer | None:
        def scorers(weights: Sequence[Weight]) -> list[Scorer]:
            made = (_with_baseline(w.scorer(segment), w, segment, -1) for w in weights)
            return [scorer for scorer in made if scorer is not None]

        must, filter = scorers(self.must), scorers(self.filter)
        if len(must) < len(self.must) or len(filter) < len(self.filter):
            return None
        should, must_not = scorers(self.should), scorers(self.must_not)
        scorer = BooleanScorer(must, should, filter, must_not, self.minimum_should)
        return _with_baseline(scorer, self, segment, +1)

    @override
    def describe(self) -> str:
        return "the sum of the clauses"

    @override
    def explain_parts(self, segment: Segment, doc: int) -> list[Explanation]:
        parts = []
        for weight in (*self.must, *self.should):
            part = weight.explain(segment, doc)
            if part.is_match:
                parts.append(part)
            elif weight.baseline is not None:
                absent = weight.baseline.at(segment.base + doc)
                parts.append(Explanation(absent, f"absent: {weight.describe()}", is_match=False))
        return parts + [Explanation(0, f"filter: {weight.describe()}") for weight in self.filter]

    @override
    def matches(self, reader: IndexReader) -> Matches:
        return BooleanWeight.plan(self, reader).matches(reader)

    @override
    def plan(self, reader: IndexReader) -> Plan:
        return Plan(
            _clauses(self.must, reader) if self.must else (),
            _clauses(self.should, reader) if self.should else (),
            _clauses(self.filter, reader) if self.filter else (),
            _clauses(self.must_not, reader) if self.must_not else (),
            self.minimum_should,
            self.baseline,
        )


def _clauses(weights: Sequence[Weight], reader: IndexReader) -> list[Clause]:
    # A plain term's clause is at hand, which spares a call for each word of a query.
    return [(type(w) is TermWeight and w.prepared_clause) or w.clause(reader) for w in weights]


def _with_baseline(
    scorer: Scorer | None, weight: Weight, segment: Segment, sign: int
) -> Scorer | None:
    if scorer is None or weight.baseline is None:
        return scorer
    return BaselineScorer(scorer, weight.baseline, segment.base, sign)
