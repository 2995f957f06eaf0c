"""Queries and Weights as trees. They are read from attributes, so a user's classes need no help."""

import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from pyrank.search.formula import Formula
from pyrank.search.query import Query
from pyrank.search.weight import Weight
from pyrank.statistics import CollectionStatistics, TermStatistics

_CHILDREN_SHOWN = 20
_brief = reprlib.Repr()
_brief.maxtuple = _brief.maxlist = 12
_brief.maxstring = _brief.maxother = 60


@dataclass(frozen=True)
class Node:
    label: str
    children: Sequence["Node"] = field(default=())

    def lines(self) -> Iterator[str]:
        yield self.label
        for child in self.children[:_CHILDREN_SHOWN]:
            yield from ("  " + line for line in child.lines())
        if len(self.children) > _CHILDREN_SHOWN:
            yield f"  … {len(self.children) - _CHILDREN_SHOWN:,} more"


def some_of(texts: Sequence[str], most: int) -> str:
    return ", ".join(texts[:most]) + (f", … {len(texts) - most:,} more" * (len(texts) > most))


def query_tree(query: Query, rewrites: Mapping[int, tuple[Query, Query]], role: str = "") -> Node:
    """`rewrites` holds each query and what it became, under the first one's `id()`."""
    settings, children = [], []
    for name, value in _attributes(query):
        inner = [item for item in _items(value) if isinstance(item, Query)]
        children += [query_tree(item, rewrites, f"{name}: ") for item in inner]
        if not inner and value is not None and not (isinstance(value, tuple) and not value):
            settings.append(f"{name}={_brief.repr(value)}")
    if id(query) in rewrites:
        rest = {key: pair for key, pair in rewrites.items() if key != id(query)}
        children.append(query_tree(rewrites[id(query)][1], rest, "rewritten to: "))
    return Node(f"{role}{type(query).__name__}({', '.join(settings)})", children)


def weight_tree(weight: Weight, role: str = "", above: tuple[Weight, ...] = ()) -> Node:
    facts, numbers, children = [], [], []
    path = (*above, weight)
    for name, value in _attributes(weight):
        is_idle = name == "cost" or (name == "boost" and np.array_equal(value, 1))
        if isinstance(value, Real) and not is_idle:
            numbers.append(f"{name} {float(value):.6g}")
        for item in _items(value):
            if isinstance(item, Weight) and item not in path:
                children.append(weight_tree(item, f"{name}: ", path))
            elif fact := _statistics(item):
                facts.append(Node(fact))
    kind, described = type(weight).__name__, weight.describe()
    label = kind if described == kind else f"{kind}, {described}"
    if numbers:
        facts.append(Node(", ".join(numbers)))
    return Node(role + label, [*facts, *children])


def _statistics(value: Any) -> str | None:
    value = value.collection if isinstance(value, Formula) else value
    if isinstance(value, TermStatistics):
        return f"term {value.text!r}: doc_freq {value.doc_freq:,}, total_freq {value.total_freq:,}"
    if isinstance(value, CollectionStatistics):
        return (
            f"collection: doc_count {value.doc_count:,}, total_terms {value.total_terms:,}, "
            f"average_length {value.average_length:.2f}"
        )
    return None


def _attributes(owner: object) -> list[tuple[str, Any]]:
    slots = [name for cls in type(owner).__mro__ for name in vars(cls).get("__slots__", ())]
    names = [*vars(owner), *slots]
    return [(name, getattr(owner, name, None)) for name in names if not name.startswith("_")]


def _items(value: Any) -> Sequence[Any]:
    return value if isinstance(value, tuple | list) else (value,)
