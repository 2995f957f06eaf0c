"""The contract of a Query: an immutable, hashable value that says what to look for."""

from abc import ABC
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pyrank.errors import InputError, LimitError
from pyrank.limits import MAX_QUERY_CLAUSES, MAX_QUERY_DEPTH
from pyrank.search.overriding import is_stale
from pyrank.search.weight import Weight

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher

# Deep enough for the likes of a tuple of (query, weight) pairs in a slot.
_DEEPEST_ATTRIBUTE = 5


class Query(ABC):  # noqa: B024
    """Usually a frozen dataclass. A subclass writes `create_weight` or `rewrite`."""

    # False where a class has written `create_weight` since any `rewrite` that it inherits.
    rewrites = False

    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        """Gather what scoring needs. The Weight's scores must be multiplied by `boost`.

        Make the weights of child queries with `searcher.create_weight`, which rewrites them.
        """
        rewritten = self.rewrite(searcher)
        if rewritten is self:
            raise NotImplementedError(f"{type(self).__name__} must write create_weight or rewrite")
        return searcher.create_weight(rewritten, boost)

    def rewrite(self, searcher: "IndexSearcher") -> "Query":
        """Give a simpler query that means the same, or this one if there is none."""
        return self

    def children(self) -> Sequence["Query"]:
        """Give the queries directly inside this one. By default, those among its attributes."""
        # This gives the attributes in slots too.
        return list(_queries_in(object.__getstate__(self), _DEEPEST_ATTRIBUTE))

    def scored_terms(self) -> Sequence[str]:
        """Give the terms that add to a hit's score. They make up the query's length."""
        return [term for child in children_of(self) for term in child.scored_terms()]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.rewrites = not is_stale(cls, "rewrite", ["create_weight"])


def children_of(query: Query) -> Sequence[Query]:
    """As `query.children()`, also where a subclass keeps its own data under that name."""
    return query.children() if callable(query.children) else Query.children(query)


def _queries_in(value: Any, depth: int) -> Iterator[Query]:
    if isinstance(value, Query):
        yield value
    elif depth and isinstance(value, tuple | list | set | frozenset | dict):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            if not isinstance(item, str | int | float):
                yield from _queries_in(item, depth - 1)


def as_queries(queries: Query | Iterable[Query]) -> tuple[Query, ...]:
    """Take one query or several, as the children of another."""
    is_one = isinstance(queries, Query | str) or not isinstance(queries, Iterable)
    given: tuple[Any, ...] = (queries,) if is_one else tuple(queries)  # type: ignore[arg-type]
    for query in given:
        if not isinstance(query, Query):
            raise InputError(
                f"a clause must be a Query, not {query!r}; searcher.words_query makes one from text"
            )
    return given


def check_size(query: Query) -> None:
    """Refuse a tree past the limits, without walking further than they reach."""
    level, count = children_of(query), 0
    for _ in range(MAX_QUERY_DEPTH):
        if not level:
            return
        below: list[Query] = []
        check_clause_count(count := count + len(level))
        for child in level:
            if children := children_of(child):
                below += children
                check_clause_count(count + len(below))
        level = below
    raise LimitError(f"the query is nested past the limit of {MAX_QUERY_DEPTH} levels")


def check_clause_count(count: int) -> None:
    if count > MAX_QUERY_CLAUSES:
        raise LimitError(f"the query is past the limit of {MAX_QUERY_CLAUSES:,} clauses")
