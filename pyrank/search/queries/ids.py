"""A filter on ids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import override

from pyrank.search.queries.doc_set import DocSetWeight
from pyrank.search.query import Query
from pyrank.search.weight import Weight

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher


@dataclass(frozen=True, init=False)
class IdsQuery(Query):
    """Gives the score 1 to the documents with these ids. An id that none has is passed over."""

    ids: frozenset[str]

    def __init__(self, ids: Iterable[str | int] | str) -> None:
        vars(self).update(ids=frozenset([ids] if isinstance(ids, str) else map(str, ids)))

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        docs = np.sort(searcher.reader.find_all(self.ids))
        return DocSetWeight(searcher.reader, docs, boost, f"one of {len(self.ids):,} ids")

    @override
    def children(self) -> Sequence[Query]:
        return ()
