"""Lucene's own models, with its one-byte lengths, for reproducing figures made with it."""

import math
from dataclasses import dataclass

import numpy as np

from pyrank.arrays import Floats
from pyrank.similarities.bm25 import BM25
from pyrank.similarities.similarity import Similarity
from pyrank.statistics import CollectionStatistics, TermStatistics

# A float64 implies its leading bit, so this clears all but three of its 52 fraction bits.
_FOUR_LEADING_BITS = -1 << 49


def lucene_length(length: Floats) -> Floats:
    """Round lengths down as Lucene stores them: what exceeds 24 keeps its four leading bits."""
    exact = np.minimum(length, 24.0, dtype=np.float64)
    excess = (length - exact).view(np.int64) & _FOUR_LEADING_BITS
    rounded: Floats = exact + excess.view(np.float64)
    return rounded


@dataclass(frozen=True)
class LuceneBM25(BM25):
    """Lucene's BM25Similarity: rounded lengths, and no factor of k1 + 1."""

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        return self.idf(term, collection) * self.saturation(tf, lucene_length(length), collection)


@dataclass(frozen=True)
class LuceneClassic(Similarity):
    """Lucene's ClassicSimilarity, the TF-IDF that was its default before BM25."""

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        idf = 1 + math.log((collection.doc_count + 1) / (term.doc_freq + 1))
        return idf * np.sqrt(tf / lucene_length(length))
