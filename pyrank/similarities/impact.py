"""Scores that were computed elsewhere, and indexed as counts."""

from dataclasses import dataclass

from pyrank.arrays import Floats
from pyrank.similarities.similarity import Similarity
from pyrank.statistics import CollectionStatistics, TermStatistics


@dataclass(frozen=True)
class Impact(Similarity):
    """The dot product of the query's and the document's term weights, for learned sparse models."""

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        return tf
