"""A shortcut from plain words to the plan that their `WordsQuery` would end as.

On a small index, making a Query and a Weight takes longer than the search does.
"""

from collections.abc import Sequence
from typing import Any

from pyrank.search.formula import Formula
from pyrank.search.plan import Bag
from pyrank.search.queries.term import term_weight
from pyrank.similarities import Similarity

# The kernel orders a bag by insertion, which is quick only for a short one.
_MOST_TERMS = 64


def adds_up_words(similarity: Similarity) -> bool:
    """Whether a model scores a text as nothing but the sum of its terms' tables."""
    hooks = "query", "query_weights", "score_absent"
    return not (
        similarity.overrides("build_query", Similarity)
        or any(map(similarity.scoring_model.uses, hooks))
    )


def bag_of(terms: Sequence[Any], formula: Formula) -> Bag | None:
    """Give None where the terms have to go the long way, which also reports what is wrong."""
    if len(terms) > _MOST_TERMS:
        return None
    known = formula.weights.get
    try:
        return Bag([known(term).prepared_clause for term in terms])  # type: ignore[union-attr]
    except (AttributeError, TypeError):
        if set(map(type, terms)) != {str}:
            return None
    weights = {term: known(term) or term_weight(formula, term) for term in dict.fromkeys(terms)}
    return Bag([weights[term].clause(formula.reader) for term in terms])
