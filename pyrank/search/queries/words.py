"""Bags of terms joined by OR: what a plain string becomes, and its weighted form."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from typing_extensions import override

from pyrank.errors import InputError
from pyrank.search.queries.boolean import BooleanWeight
from pyrank.search.queries.term import term_weight
from pyrank.search.query import Query, check_clause_count
from pyrank.search.weight import Weight

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher


@dataclass(frozen=True, init=False)
class WordsQuery(Query):
    """Matches any of the terms. A repeated term counts again, unless the model weighs the query."""

    terms: tuple[str, ...]
    field: str | None

    def __init__(self, terms: Iterable[str], field: str | None = None) -> None:
        vars(self).update(terms=tuple(terms), field=field)

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        formula = searcher.formula(self.field)
        distinct = dict.fromkeys(self.terms)
        check_clause_count(len(distinct))
        known = formula.weights.get
        weights = [known(term) or term_weight(formula, term) for term in distinct]
        if len(distinct) < len(self.terms) or boost != 1 or formula.weighs_query:
            counts = Counter(self.terms)
            weights = [weight for weight in weights if weight.terms]
            factors: Sequence[float] = [counts[weight.label] for weight in weights]
            if formula.weighs_query and weights:
                factors = formula.query_weights(factors, [weight.terms[0] for weight in weights])
            weights = [w.times(boost * factor) for w, factor in zip(weights, factors, strict=True)]
        return BooleanWeight((), weights)

    @override
    def children(self) -> Sequence[Query]:
        return ()

    @override
    def scored_terms(self) -> Sequence[str]:
        return self.terms


@dataclass(frozen=True, init=False)
class WeightedTermsQuery(Query):
    """Matches any of the terms, and multiplies each one's score by its weight."""

    items: tuple[tuple[str, float], ...]
    field: str | None

    def __init__(
        self, items: Mapping[str, float] | Iterable[tuple[str, float]], field: str | None = None
    ) -> None:
        weights = dict(items)
        check_clause_count(len(weights))
        for term, weight in weights.items():
            if not isinstance(term, str) or isinstance(weight, str) or not math.isfinite(weight):
                raise InputError(
                    f"a term needs a finite number as its weight: {term!r}: {weight!r}"
                )
        vars(self).update(items=tuple((t, float(w)) for t, w in weights.items()), field=field)

    @property
    def weights(self) -> dict[str, float]:
        return dict(self.items)

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        formula = searcher.formula(self.field)
        return BooleanWeight(
            should=[term_weight(formula, term).times(boost * weight) for term, weight in self.items]
        )

    @override
    def children(self) -> Sequence[Query]:
        return ()

    @override
    def scored_terms(self) -> Sequence[str]:
        return [term for term, _ in self.items]
