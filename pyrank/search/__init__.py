"""Queries, the Weights and Scorers that they make, and the searcher that runs them."""

from pyrank.search.baseline import Baseline
from pyrank.search.explanation import Explanation
from pyrank.search.formula import Formula
from pyrank.search.hits import Hit, Hits
from pyrank.search.queries.boolean import BooleanQuery, BooleanWeight
from pyrank.search.queries.boolean_scorer import BooleanScorer
from pyrank.search.queries.boost import BoostQuery
from pyrank.search.queries.doc_set import DocSetWeight
from pyrank.search.queries.ids import IdsQuery
from pyrank.search.queries.match_all import MatchAllQuery
from pyrank.search.queries.phrase import PhraseQuery
from pyrank.search.queries.term import TermQuery, TermScorer, TermWeight
from pyrank.search.queries.words import WeightedTermsQuery, WordsQuery
from pyrank.search.query import Query
from pyrank.search.scorer import Matches, Scorer
from pyrank.search.searcher import IndexSearcher
from pyrank.search.tracing import Trace, trace
from pyrank.search.weight import Weight

__all__ = [
    "Baseline",
    "BooleanQuery",
    "BooleanScorer",
    "BooleanWeight",
    "BoostQuery",
    "DocSetWeight",
    "Explanation",
    "Formula",
    "Hit",
    "Hits",
    "IdsQuery",
    "IndexSearcher",
    "MatchAllQuery",
    "Matches",
    "PhraseQuery",
    "Query",
    "Scorer",
    "TermQuery",
    "TermScorer",
    "TermWeight",
    "Trace",
    "Weight",
    "WeightedTermsQuery",
    "WordsQuery",
    "trace",
]
