"""Divergence from randomness: a term matters as far as chance fails to explain its count."""

import math
from dataclasses import dataclass

import numpy as np

from pyrank.arrays import Floats
from pyrank.similarities.declaration import parameter
from pyrank.similarities.similarity import Similarity
from pyrank.statistics import CollectionStatistics, TermStatistics

LG_E = math.log2(math.e)


def normalised_tf(tf: Floats, length: Floats, average_length: float, c: float) -> Floats:
    """Amati's "normalisation 2": the count to expect in a document of a standard length."""
    return tf * np.log2(1 + c * average_length / length)


def poisson_laplace(tf: Floats, term: TermStatistics, collection: CollectionStatistics) -> Floats:
    """The bits of surprise in a count under a Poisson model, times Laplace's 1/(tf + 1)."""
    mean = term.total_freq / collection.doc_count
    surprise = tf * np.log2(tf / mean) + (mean - tf) * LG_E + 0.5 * np.log2(math.tau * tf)
    return surprise / (tf + 1)


@dataclass(frozen=True)
class PL2(Similarity):
    """Divergence from a Poisson model, with Laplace's after-effect and normalisation 2."""

    c: float = parameter(1.0, above=0, span=(0.5, 10))

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        normalised = normalised_tf(tf, length, collection.average_length, self.c)
        return poisson_laplace(normalised, term, collection)


@dataclass(frozen=True)
class DPH(Similarity):
    """Divergence from a hypergeometric model. It has no parameter, and is not monotone in tf."""

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        share = tf / length
        rest = 1 - np.minimum(share, 0.99999)
        inverse_chance = collection.average_length * collection.doc_count / term.total_freq
        surprise: Floats = tf * np.log2(share * inverse_chance) + 0.5 * np.log2(
            math.tau * tf * rest
        )
        after_effect: Floats = rest * rest / (tf + 1)
        return after_effect * surprise
