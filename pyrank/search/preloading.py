"""Guess which terms some queries will read. A wrong guess costs only time."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pyrank.errors import InputError
from pyrank.search.queries.boolean import BooleanQuery
from pyrank.search.queries.term import TermQuery

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher


def unread_terms(searcher: "IndexSearcher", queries: Iterable[Any]) -> list[str]:
    """Give the terms of plain and simple Boolean queries that the searcher has not yet scored."""
    terms: set[str] = set()
    for query in queries:
        # A faulty query gets its error when its turn comes.
        with suppress(InputError):
            terms.update(_terms_of(searcher, query))
    known = searcher.formula().weights
    return [term for term in terms if term not in known]


def _terms_of(searcher: "IndexSearcher", query: Any) -> Iterable[str]:
    if type(query) in (str, list):
        return searcher.words_query(query).terms
    if type(query) is BooleanQuery:
        return [c.term for c in query.children() if type(c) is TermQuery and c.field is None]
    return ()
