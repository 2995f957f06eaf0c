"""Postings grouped by what a formula can tell apart, such as their (tf, length) pairs."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pyrank.arrays import Ints
from pyrank.cache import BoundedCache
from pyrank.index.term_reader import TermReader, as_key
from pyrank.kernels import reading, tables
from pyrank.kernels.bitmaps import NO_BITMAP, Bitmap, bitmap_for
from pyrank.statistics import Histogram, TermStatistics


class CodedPostings:
    """Document `docs[i]` is in group `codes[i]`.

    `table` has a column for each group, and the rows that `pyrank.kernels.tables` names.
    """

    __slots__ = "bitmap", "codes", "docs", "nbytes", "table", "total_freq"

    def __init__(
        self, docs: Ints, codes: Ints, table: Ints, total_freq: int, bitmap: Bitmap = NO_BITMAP
    ) -> None:
        self.docs, self.codes, self.table, self.total_freq = docs, codes, table, total_freq
        self.bitmap = bitmap
        self.nbytes = 8 * len(docs) + table.nbytes + bitmap.nbytes

    def statistics(self, text: str = "") -> TermStatistics:
        return TermStatistics(len(self.docs), self.total_freq, text, self.histogram)

    def group_of(self, doc: int) -> Ints:
        """Give a table with just the group of one of the documents."""
        return self.table[:, [self.codes[self.docs.searchsorted(np.int32(doc))]]]

    def histogram(self) -> Histogram:
        pairs, pair_of = np.unique(
            self.table[[tables.TF, tables.LENGTH]], axis=1, return_inverse=True
        )
        doc_counts = np.bincount(pair_of.ravel(), self.table[tables.DOC_COUNT], pairs.shape[1])
        return Histogram(*(column.astype(np.float64) for column in (*pairs, doc_counts)))


class Coder:
    """Groups postings by their counts and by `classes`, which numbers alike documents alike."""

    def __init__(
        self,
        reader: TermReader,
        by_field: bool,
        classes: Ints,
        lengths: Ints,
        cache: BoundedCache[Any, Any],
    ) -> None:
        self._classes, self._lengths, self._cache = classes, lengths, cache
        # The layout's addresses hold for as long as the reader lives.
        self._reader, self._layout = reader, (*reader.layout(by_field), classes, lengths)
        # Marks its entries in the cache. The coder itself would make a cycle with them.
        self._mark = object()

    def encode(self, docs: Ints, counts: Ints) -> CodedPostings:
        return CodedPostings(docs, *tables.tabulate(docs, counts, self._classes, self._lengths))

    def postings(self, term: str) -> CodedPostings:
        known: CodedPostings | None = self._cache.get((self._mark, term))
        return known or self._keep(term, *reading.read_coded(as_key(term), *self._layout)[0])

    def preload(self, terms: Iterable[str]) -> None:
        """Have `postings` ready for some terms, in one kernel call, which frees the GIL."""
        new = [term for term in terms if (self._mark, term) not in self._cache]
        read = reading.read_coded(b"".join(map(as_key, new)), *self._layout)
        for term, parts in zip(new, read, strict=True):
            self._keep(term, *parts)

    def _keep(self, term: str, docs: Ints, codes: Ints, table: Ints, total: int) -> CodedPostings:
        bitmap = bitmap_for(docs, len(self._lengths), self._cache.budget_bytes)
        coded = CodedPostings(docs, codes, table, total, bitmap)
        self._cache.keep((self._mark, term), coded, coded.nbytes)
        return coded
