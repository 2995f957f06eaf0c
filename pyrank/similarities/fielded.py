"""Models over several fields: they add up a term's weighted counts, and then score it once."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyrank.arrays import Floats
from pyrank.errors import InputError
from pyrank.similarities.bm25 import SaturatingSimilarity, length_norm
from pyrank.similarities.declaration import parameter
from pyrank.similarities.divergence import normalised_tf, poisson_laplace
from pyrank.similarities.per_field import PerField, for_field
from pyrank.similarities.similarity import Similarity
from pyrank.statistics import CollectionStatistics, FieldStatistics, TermStatistics


@dataclass(frozen=True)
class FieldedSimilarity(Similarity):
    """A model with a weight for each field: 1 unless named, and 0 to leave the field out."""

    weights: PerField = parameter(1.0, low=0, span=(0.5, 5), per_field=True)  # noqa: RUF009

    def searched_fields(self, fields: Sequence[str]) -> Sequence[str]:
        self.check_field_names(fields)
        searched = tuple(field for field in fields if for_field(self.weights, field) > 0)
        if fields and not searched:
            raise InputError(f"{self.name}: every field has weight 0, so nothing can be found.")
        return searched


@dataclass(frozen=True)
class BM25F(FieldedSimilarity, SaturatingSimilarity):
    """BM25 over weighted fields, with one saturation and one idf for each term."""

    b: PerField = parameter(0.75, low=0, high=1, per_field=True)  # noqa: RUF009
    k1: float = parameter(1.2, low=0, span=(0.2, 3))

    def field_tf(
        self, tf: Floats, length: Floats, field: FieldStatistics, term: TermStatistics
    ) -> Floats:
        weight, b = for_field(self.weights, field.name), for_field(self.b, field.name)
        return weight * tf / length_norm(length, field.average_length, b)

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        return self.idf(term, collection) * (self.k1 + 1) * tf / (self.k1 + tf)


@dataclass(frozen=True)
class PL2F(FieldedSimilarity):
    """PL2 over weighted fields, each normalised by its own length."""

    c: PerField = parameter(1.0, above=0, span=(0.5, 10), per_field=True)  # noqa: RUF009

    def field_tf(
        self, tf: Floats, length: Floats, field: FieldStatistics, term: TermStatistics
    ) -> Floats:
        weight, c = for_field(self.weights, field.name), for_field(self.c, field.name)
        return weight * normalised_tf(tf, length, field.average_length, c)

    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        return poisson_laplace(tf, term, collection)
