"""Query likelihood: the log probability that a document's language model produces the query."""

from dataclasses import dataclass

import numpy as np

from pyrank.arrays import Floats
from pyrank.similarities.declaration import parameter
from pyrank.similarities.similarity import Similarity
from pyrank.statistics import CollectionStatistics, TermStatistics


class QueryLikelihood(Similarity):
    """A model whose score is a log probability, also for a term that the document lacks."""

    def score_absent(
        self, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        # An empty document is scored as one of a single term, where tf / length is defined.
        return self.score(0 * length, np.maximum(length, 1), term, collection)


@dataclass(frozen=True)
class Dirichlet(QueryLikelihood):
    """Query likelihood, with `mu` terms of the collection added to every document."""

    mu: float = parameter(1000.0, above=0, span=(100, 3000))

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        background = term.total_freq / collection.total_terms
        return np.log((tf + self.mu * background) / (length + self.mu))


@dataclass(frozen=True)
class JelinekMercer(QueryLikelihood):
    """Query likelihood, with a fixed share `lambda` of the collection in every document."""

    lambda_: float = parameter(0.1, above=0, high=1, span=(0.05, 0.95))

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        background = term.total_freq / collection.total_terms
        return np.log((1 - self.lambda_) * tf / length + self.lambda_ * background)
