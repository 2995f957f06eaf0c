"""Decode the terms of coming queries on other threads. A wrong guess at them costs only time."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pyrank.limits import MAX_QUERY_CHARACTERS
from pyrank.search.queries.boolean import BooleanQuery
from pyrank.search.queries.term import TermQuery

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher

_BATCHES_AHEAD = 3


def with_terms_read(
    searcher: "IndexSearcher", queries: Sequence[Any], size: int, pool: Executor
) -> Iterator[Any]:
    """Give the queries, while the pool decodes the new terms of the next few batches."""
    formula = searcher.formula()
    # Nothing can be read ahead of the first batch, so it is a short one.
    ahead: deque[tuple[Sequence[Any], Future[None] | None]] = deque([(queries[: size // 4], None)])
    taken = size // 4
    while ahead:
        while len(ahead) < _BATCHES_AHEAD and (batch := queries[taken : taken + size]):
            terms = [term for term in _guess_terms(searcher, batch) if term not in formula.weights]
            ahead.append((batch, pool.submit(formula.coder.preload, terms) if terms else None))
            taken += size
        batch, reading = ahead.popleft()
        if reading and not reading.cancel():
            reading.result()
        yield from batch


def _guess_terms(searcher: "IndexSearcher", queries: Iterable[Any]) -> Iterable[str]:
    """Pass over a faulty query, which gets its error when its turn comes."""
    terms: list[Any] = []
    for query in queries:
        if type(query) is str and len(query) <= MAX_QUERY_CHARACTERS:
            with suppress(UnicodeEncodeError):
                terms += searcher.analyze(query)
        elif type(query) is list:
            terms += query
        elif type(query) is BooleanQuery:
            terms += [c.term for c in query.children() if type(c) is TermQuery and c.field is None]
    return {term for term in terms if type(term) is str}
