"""Some fields of the whole index, seen as one bag of words."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from pyrank.arrays import Floats, Ints
from pyrank.cache import BoundedCache
from pyrank.index.coding import Coder
from pyrank.index.postings import Postings
from pyrank.index.segment import Segment
from pyrank.index.term_reader import TermReader
from pyrank.kernels import tables
from pyrank.statistics import CollectionStatistics, ManyTermStatistics

_DOCS_AT_ONCE = 20_000


class FieldView:
    """Reads across all segments, with documents numbered through the whole index.

    Postings are decoded on first use and kept in a bounded cache, which all searchers share.
    """

    def __init__(
        self,
        segments: Sequence[Segment],
        fields: tuple[str, ...],
        statistics: CollectionStatistics,
        cache: BoundedCache[tuple[object, ...], object],
    ) -> None:
        self.segments, self.fields, self.statistics = segments, fields, statistics
        self.term_reader = TermReader(segments, [segment.base for segment in segments], fields)
        self._cache = cache
        self._coders: dict[tuple[bool, bool], Coder] = {}
        self._field_lengths: dict[str, Ints] = {}

    def postings(self, term: str, *, positions: bool = False, by_field: bool = False) -> Postings:
        key = "postings", self.fields, term, positions, by_field
        postings = self._cache.get(key)
        if not isinstance(postings, Postings):
            postings = self.term_reader.postings(term, positions, by_field)
            self._cache.keep(key, postings, postings.nbytes)
        return postings

    def coder(self, by_field: bool = False, by_document: bool = False) -> Coder:
        """Group postings by tf and length, by both in each field, or each document by itself."""
        key = by_field, by_document
        if key not in self._coders:
            classes = self._classes(by_field, by_document)
            made = Coder(self.term_reader, by_field, classes, self.lengths, self._cache)
            self._coders.setdefault(key, made)
        return self._coders[key]

    def _classes(self, by_field: bool, by_document: bool) -> Ints:
        """Give documents that a formula cannot tell apart the same number."""
        if by_document:
            return self._doc_numbers
        return self._classes_by_field if by_field else self.lengths

    @cached_property
    def _doc_numbers(self) -> Ints:
        return np.arange(len(self.lengths), dtype=np.int32)

    @cached_property
    def _classes_by_field(self) -> Ints:
        return _distinct([self.field_lengths(name) for name in self.fields], len(self.lengths))[0]

    @cached_property
    def lengths(self) -> Ints:
        """Each document's count of terms."""
        return _join([segment.lengths(self.fields) for segment in self.segments])

    def field_lengths(self, name: str) -> Ints:
        if name not in self._field_lengths:
            self._field_lengths[name] = _join([segment.lengths(name) for segment in self.segments])
        return self._field_lengths[name]

    @cached_property
    def length_classes(self) -> tuple[Ints, Floats]:
        """A code for each document, and the length that each code stands for."""
        codes, count = _distinct([self.lengths], len(self.lengths))
        lengths = np.zeros(count)
        lengths[codes] = self.lengths
        return codes, lengths

    @cached_property
    def distinct_terms(self) -> Ints:
        return _join([profile[0] for profile in self._profiles])

    @cached_property
    def max_tf(self) -> Ints:
        return _join([profile[1] for profile in self._profiles])

    @cached_property
    def _profiles(self) -> list[Ints]:
        return [segment.profile(self.fields) for segment in self.segments]

    def all_postings(self) -> Iterator[tuple[Ints, Ints, ManyTermStatistics]]:
        """Give every posting's document, tf and term statistics, some whole documents at a time."""
        numbers: dict[str, int] = {}
        term_numbers = [
            np.array([numbers.setdefault(term, len(numbers)) for term in segment.terms.all()], int)
            for segment in self.segments
        ]

        def triples() -> Iterator[tuple[Ints, Ints, Ints]]:
            for segment, number_of in zip(self.segments, term_numbers, strict=True):
                live = segment.live_docs()
                for start in range(0, len(live), _DOCS_AT_ONCE):
                    some = live[start : start + _DOCS_AT_ONCE]
                    docs, terms, tf = segment.term_counts(some, self.fields)
                    yield docs + segment.base, number_of[terms], tf

        doc_freq, total_freq = np.zeros(len(numbers)), np.zeros(len(numbers))
        for _, terms, tf in triples():
            doc_freq += np.bincount(terms, minlength=len(numbers))
            total_freq += np.bincount(terms, tf, len(numbers))
        for docs, terms, tf in triples():
            yield docs, tf, ManyTermStatistics(doc_freq[terms], total_freq[terms])


def _join(columns: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int32), *columns], dtype=np.int32, casting="unsafe")


def _distinct(columns: list[Ints], size: int) -> tuple[Ints, int]:
    codes, count = np.zeros(size, np.int32), 1
    for column in columns:
        count = len(tables.refine(codes, column))
    return codes, count
