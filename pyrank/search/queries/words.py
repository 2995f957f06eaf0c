"""Bags of terms joined by OR: what a plain string becomes, and its weighted form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from typing_extensions import override

from pyrank.errors import InputError
from pyrank.search.queries.boolean import BooleanWeight
from pyrank.search.queries.checks import check_finite, check_string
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
        if type(terms) is str:
            raise InputError("WordsQuery takes a list of terms; searcher.words_query takes text")
        vars(self).update(terms=tuple(terms), field=field)

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        formula = searcher.formula(self.field)
        distinct = dict.fromkeys(self.terms)
        check_clause_count(len(distinct))
        weights: list[Any] = list(map(formula.weights.get, distinct))
        if not all(weights):
            weights = [term_weight(formula, term) for term in distinct]
        if len(distinct) == len(self.terms) and boost == 1 and not formula.weighs_query:
            return BooleanWeight((), weights)
        counts = dict.fromkeys(distinct, 0)
        for term in self.terms:
            counts[term] += 1
        factors: Iterable[float] = counts.values()
        if formula.weighs_query:
            weights = [weight for weight in weights if weight.terms]
            tf, terms = [counts[w.label] for w in weights], [w.terms[0] for w in weights]
            factors = formula.query_weights(tf, terms) if weights else []
        return BooleanWeight(
            (), [w.times(boost * f) for w, f in zip(weights, factors, strict=True)]
        )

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
            check_string("a term", term)
            check_finite(f"the weight of {term!r}", weight)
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
