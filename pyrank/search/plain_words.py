"""A shortcut from plain words to the plan that their `WordsQuery` would end as.

On a small index, making a Query and a Weight takes longer than the search does.
"""

from collections.abc import Sequence
from typing import Any

from pyrank.search.formula import Formula
from pyrank.search.plan import LARGEST_BAG, Bag
from pyrank.search.queries.term import term_weight


def bag_of(terms: Sequence[Any], formula: Formula) -> Bag | None:
    """Give None where the terms have to go the long way, which also reports what is wrong."""
    if len(terms) > LARGEST_BAG:
        return None
    known = formula.weights.get
    try:
        return Bag([known(term).prepared_clause for term in terms])  # type: ignore[union-attr]
    except (AttributeError, TypeError):
        if set(map(type, terms)) != {str}:
            return None
    weights = {term: term_weight(formula, term) for term in dict.fromkeys(terms)}
    return Bag([weights[term].clause(formula.reader) for term in terms])
