"""A Similarity applied to some fields of an index: where formulas meet postings."""

import copy
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from operator import methodcaller
from types import SimpleNamespace
from typing import Any

import numpy as np

from pyrank.arrays import Floats, Ints
from pyrank.cache import BoundedCache
from pyrank.errors import InputError, ModelError, PyrankError
from pyrank.index import FieldView, IndexReader
from pyrank.index.coding import CodedPostings
from pyrank.kernels.tables import EXAMPLE_DOC, FIELD_TF, LENGTH, TF, in_field
from pyrank.search.baseline import Baseline
from pyrank.search.plan import check_docs, first_unfit
from pyrank.similarities import Similarity
from pyrank.statistics import (
    FieldStatistics,
    ManyTermStatistics,
    QueryStatistics,
    TermStatistics,
)

_as_floats = methodcaller("astype", np.dtype(np.float64))


class Formula:
    """Calls a model's hooks with the statistics of the fields searched.

    `weights` keeps the recent terms' Weights, so that a searcher scores a term's table only once.
    """

    def __init__(self, model: Similarity, reader: IndexReader, view: FieldView) -> None:
        self.model, self.reader, self.view = model, reader, view
        # Where the statistics come from. It differs for a text that is outside the index.
        self.source = view
        self.collection = view.statistics
        self.weights: BoundedCache[Hashable, Any] = BoundedCache(reader.cache_bytes)
        self.by_field = model.uses("field_tf")
        self.by_document = model.uses("document")
        self.has_baseline = model.uses("score_absent")
        self.weighs_query = model.uses("query_weights")
        self.coder = view.coder(self.by_field, self.by_document)
        self._query: dict[str, QueryStatistics] = {}

    def for_query(self, query: QueryStatistics) -> "Formula":
        """Give a copy for a model that asks for `query`. Its tables serve no other query."""
        formula = copy.copy(self)
        formula.weights, formula._query = BoundedCache(0), {"query": query}
        return formula

    def postings(self, term: str) -> CodedPostings:
        return self.coder.postings(term)

    def statistics(self, term: str, postings: CodedPostings | None = None) -> TermStatistics:
        return (postings or self.postings(term)).statistics(term)

    def statistics_of_counts(self, label: str, postings: CodedPostings) -> TermStatistics:
        return postings.statistics(label)

    def encode(self, docs: Ints, counts: Ints) -> CodedPostings:
        """Take any documents and counts as postings. `counts` may have a column for each field."""
        docs, given = np.array(docs, np.int32), np.asarray(counts)
        check_docs(docs, self.reader, "counts to be scored as a term")
        given = given[:, None] if given.ndim == 1 else given
        counts = np.ascontiguousarray(given, np.int32)
        if len(counts) != len(docs) or counts.shape[1] not in (1, len(self.view.fields) or 1):
            raise InputError("counts need a row for each document, and one column or one per field")
        if (counts != given).any() or (counts < 0).any():
            raise InputError("counts must be whole numbers, 0 or more")
        is_kept = counts.any(axis=1) & self.reader.is_live(docs)
        return self.coder.encode(docs[is_kept], counts[is_kept])

    def scores(self, table: Ints | Floats, term: TermStatistics) -> Floats:
        """Score each group of postings. The caller checks that the scores are finite."""
        tf, length = table[TF], table[LENGTH]
        if self.by_field:
            tf = np.zeros(len(tf))
            for _, groups, _, _, weighted in self.field_parts(table, term):
                tf[groups] += weighted
        extras: dict[str, Any] = self._query
        if self.by_document:
            extras = extras | {"document": _Documents(self, table[EXAMPLE_DOC].astype(np.intp))}
        return self.call(self.model.score, (tf, length), (term, self.collection), extras)

    def field_parts(
        self, table: Ints | Floats, term: TermStatistics
    ) -> list[tuple[FieldStatistics, Ints, Floats, Floats, Floats]]:
        """For each field: the groups with the term there, and their tf, length and `field_tf`."""
        parts = []
        is_split = len(table) - FIELD_TF == len(self.view.fields)
        for row, name in enumerate(self.view.fields if is_split else [""], FIELD_TF):
            lengths = self.view.field_lengths(name) if is_split else self.view.lengths
            groups, tf, length = in_field(np.ascontiguousarray(table), row, lengths)
            if len(groups):
                field = self.collection.fields[name] if is_split else self._as_one_field
                weighted = self.call(self.model.field_tf, (tf, length), (field, term), {})
                parts.append((field, groups, tf, length, weighted))
        return parts

    @property
    def _as_one_field(self) -> FieldStatistics:
        whole = self.collection
        return FieldStatistics("", whole.doc_count, whole.total_terms, whole.average_length)

    def baseline(self, term: TermStatistics) -> Baseline:
        """Score the term as absent from a document of each length."""
        classes, lengths = self._length_classes
        table = self.call(self.model.score_absent, (lengths,), (term, self.collection), {})
        if not np.isfinite(table).all():
            bad = first_unfit(table)
            raise self.refusal(table[bad], term.text, 0, lengths[bad])
        return Baseline(classes, table)

    @cached_property
    def _length_classes(self) -> tuple[Ints, Floats]:
        classes, lengths = self.view.length_classes
        return classes, np.maximum(lengths, 1.0)

    def query_weights(self, tf: Sequence[float], terms: Sequence[TermStatistics]) -> list[float]:
        counts = np.array([(term.doc_freq, term.total_freq) for term in terms], float).reshape(
            -1, 2
        )
        many = ManyTermStatistics(counts[:, 0], counts[:, 1])
        weights = self.call(
            self.model.query_weights, (np.array(tf, float),), (many, self.collection), {}
        )
        if not np.isfinite(weights).all():
            raise ModelError(f"the model {self.model.name} gave the query the weights {weights}")
        return list(weights.tolist())

    @cached_property
    def total_weights(self) -> Floats:
        """Each document's sum of `document_weight`, from one pass over all the postings."""
        totals = np.zeros(self.reader.max_doc)
        for docs, tf, terms in self.all_postings():
            columns = tf.astype(float), self.view.lengths[docs].astype(float)
            shares = self.model.document_weight(
                *columns, terms, self.collection, _Documents(self, docs)
            )
            np.add.at(totals, docs, shares)
        return totals

    def all_postings(self) -> Any:
        return self.view.all_postings()

    def refusal(self, score: float, term: str, tf: float, length: float) -> ModelError:
        return ModelError(
            f"the model {self.model.name} gave {score} for the term {term!r} "
            f"at tf {tf:.0f} and length {length:.0f}; a score must be finite"
        )

    def call(
        self,
        hook: Callable[..., Any],
        columns: tuple[Floats | Ints, ...],
        statistics: tuple[Any, ...],
        extras: dict[str, Any],
    ) -> Floats:
        """Call a hook on whole arrays or, if it was written for numbers, on one row at a time."""
        try:
            # The hook gets copies, which it is free to change.
            result = hook(*map(_as_floats, columns), *statistics, **extras)
        except PyrankError:
            raise
        except (TypeError, ValueError, ArithmeticError):
            result = [
                self._call_on_row(hook, row, numbers, statistics, extras)
                for row, numbers in enumerate(np.array(columns, np.float64).T.tolist())
            ]
        if result is None:
            raise ModelError(f"the model {self.model.name} gave None; does it lack a `return`?")
        values = np.array(result, np.float64)
        if values.shape == columns[0].shape:
            return values
        if values.ndim:
            raise ModelError(f"the model {self.model.name} must give one number for each tf")
        return np.full(len(columns[0]), values)

    @staticmethod
    def _call_on_row(
        hook: Callable[..., Any],
        row: int,
        numbers: list[float],
        statistics: tuple[Any, ...],
        extras: dict[str, Any],
    ) -> Any:
        if "document" in extras:
            extras = extras | {"document": extras["document"].only(row)}
        if isinstance(statistics[0], ManyTermStatistics):
            one_term = SimpleNamespace(**{k: v[row] for k, v in statistics[0]._asdict().items()})
            statistics = (one_term, *statistics[1:])
        try:
            return hook(*numbers, *statistics, **extras)
        except ArithmeticError:
            return np.nan
        except ValueError as error:
            # This is how `math` says what NumPy says with NaN.
            if "domain" in str(error) or "expected a" in str(error):
                return np.nan
            raise


class _Documents:
    """`DocumentStatistics` of some documents, each read only if the model asks for it."""

    def __init__(self, formula: Formula, docs: Any) -> None:
        self._formula, self._docs = formula, docs

    def only(self, row: int) -> "_Documents":
        return _Documents(self._formula, self._docs[row])

    @property
    def distinct_terms(self) -> Floats:
        return np.asarray(self._formula.view.distinct_terms[self._docs], np.float64)[()]

    @property
    def max_tf(self) -> Floats:
        return np.asarray(self._formula.view.max_tf[self._docs], np.float64)[()]

    @property
    def total_weight(self) -> Floats:
        totals: Floats = self._formula.total_weights[self._docs]
        return totals
