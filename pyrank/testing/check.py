"""A named check, and the properties that models and queries both must have."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrank.errors import ModelError
from pyrank.search import IndexSearcher

_EXPLAINED = 5


@dataclass(frozen=True)
class Check:
    """Call it to check one property. It raises an AssertionError if that does not hold."""

    subject: object
    name: str
    run: Callable[[], None]

    def __call__(self) -> None:
        try:
            self.run()
        except (AssertionError, ModelError) as error:
            raise AssertionError(f"{self}: {error}") from error

    def __str__(self) -> str:
        return f"{type(self.subject).__name__}-{self.name}"


def run_checks(checks: Iterable[Check]) -> None:
    failures = []
    for check in checks:
        try:
            check()
        except AssertionError as failure:
            failures.append(failure)
    if failures:
        raise AssertionError("\n".join(map(str, failures))) from failures[0]


def require(holds: Any, otherwise: str) -> None:
    """As `assert`, also when Python runs with -O."""
    if not holds:
        raise AssertionError(otherwise)


def is_a_value(subject: object) -> None:
    # A plain class with no attributes has nothing to compare, so it need not be a dataclass.
    is_bare = type(subject).__eq__ is object.__eq__ and not getattr(subject, "__dict__", None)
    twin = subject if is_bare else copy.copy(subject)
    require(subject == twin, "it differs from its own copy; make it a frozen dataclass")
    require(subject != object(), "it is equal to an unrelated object")
    try:
        require(hash(subject) == hash(twin), "it has another hash than its own copy")
    except TypeError as error:
        raise AssertionError(f"it cannot be hashed ({error}); freeze it and use tuples") from error


def all_scores(searcher: IndexSearcher, query: Any) -> dict[str, float]:
    return {hit.id: hit.score for hit in searcher.search(query, len(searcher.reader))}


def require_close(found: Mapping[str, float], wanted: Mapping[str, float], change: str) -> None:
    """Allow for rounding, since sums in another order are not wrong."""
    require(found.keys() == wanted.keys(), f"{change} changes which documents match")
    slack = 1e-5 * max(map(abs, wanted.values()), default=0) + 1e-12
    for id, score in wanted.items():
        is_close = abs(found[id] - score) <= slack
        require(is_close, f"after {change}, document {id!r} scores {found[id]}, not {score}")


def top_equals_walk(searcher: IndexSearcher, query: Any) -> None:
    ranking = searcher.walk(query, len(searcher.reader))
    for k in (1, 3, len(searcher.reader)):
        is_same = searcher.search(query, k) == ranking[:k]
        require(is_same, f"the top {k} of {query!r} differs from that of its scorers")


def explanations_equal_scores(searcher: IndexSearcher, query: Any) -> None:
    scores = {hit.id: hit.score for hit in searcher.walk(query, len(searcher.reader))}
    for id in list(scores)[:: len(scores) // _EXPLAINED + 1]:
        told = searcher.explain(query, id)
        is_same = told.is_match and np.isclose(told.value, scores[id], rtol=1e-6, atol=0)
        require(is_same, f"document {id!r} scores {scores[id]}, but is explained as {told.value}")
    for id in [id for id in searcher.reader.ids() if id not in scores][:_EXPLAINED]:
        require(not searcher.explain(query, id).is_match, f"{id!r} is wrongly explained as a match")


def equals_a_fresh_build(changed: IndexSearcher, fresh: IndexSearcher, query: Any) -> None:
    change = "splitting the index into segments with deletions"
    require_close(all_scores(changed, query), all_scores(fresh, query), change)
