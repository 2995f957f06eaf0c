"""Ranking formulas, one family a file, and the contract that they and a user's model share."""

from pyrank.similarities.bm25 import ATIRE, BM25, BM25L, BM25Of2009, BM25Plus, Robertson
from pyrank.similarities.declaration import Parameter, parameter
from pyrank.similarities.divergence import DPH, PL2
from pyrank.similarities.fielded import BM25F, PL2F, FieldedSimilarity
from pyrank.similarities.impact import Impact
from pyrank.similarities.likelihood import Dirichlet, JelinekMercer, QueryLikelihood
from pyrank.similarities.lucene import LuceneBM25, LuceneClassic
from pyrank.similarities.per_field import FieldValues, for_field
from pyrank.similarities.similarity import Similarity
from pyrank.similarities.tfidf import TFIDF

__all__ = [
    "ATIRE",
    "BM25",
    "BM25F",
    "BM25L",
    "DPH",
    "PL2",
    "PL2F",
    "TFIDF",
    "BM25Of2009",
    "BM25Plus",
    "Dirichlet",
    "FieldValues",
    "FieldedSimilarity",
    "Impact",
    "JelinekMercer",
    "LuceneBM25",
    "LuceneClassic",
    "Parameter",
    "QueryLikelihood",
    "Robertson",
    "Similarity",
    "for_field",
    "parameter",
]
