"""Make a query count for more, or for less."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING

from typing_extensions import override

from pyrank.errors import InputError
from pyrank.search.query import Query, as_queries
from pyrank.search.weight import Weight

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher


@dataclass(frozen=True)
class BoostQuery(Query):
    """Multiplies a query's scores. The boost travels down the tree to the Weights at its leaves."""

    query: Query
    boost: float

    def __post_init__(self) -> None:
        as_queries([self.query])
        if not isinstance(self.boost, Real) or not math.isfinite(self.boost):
            raise InputError(f"a boost must be a finite number, not {self.boost!r}")

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        return searcher.create_weight(self.query, boost * float(self.boost))
