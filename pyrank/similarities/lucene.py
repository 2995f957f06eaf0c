"""Lucene's own models, with its one-byte lengths, for reproducing figures made with it."""

import math
from dataclasses import dataclass

import numpy as np

from pyrank.arrays import Floats
from pyrank.similarities.bm25 import BM25
from pyrank.similarities.similarity import Similarity
from pyrank.statistics import CollectionStatistics, TermStatistics


def lucene_length(length: Floats) -> Floats:
    """Round lengths down as Lucene stores them: what exceeds 24 keeps its four leading bits."""
    excess = np.maximum(length - 24, 0)
    _, bit_length = np.frexp(excess)
    dropped: Floats = excess % np.exp2(np.maximum(bit_length - 4, 0))
    return length - dropped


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
