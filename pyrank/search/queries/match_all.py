"""The query that every document matches."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from typing_extensions import override

from pyrank.search.queries.doc_set import DocSetWeight
from pyrank.search.query import Query
from pyrank.search.weight import Weight

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher


@dataclass(frozen=True)
class MatchAllQuery(Query):
    """Gives every document the score 1."""

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        return DocSetWeight(searcher.reader, searcher.reader.live_docs, boost, "all documents")
