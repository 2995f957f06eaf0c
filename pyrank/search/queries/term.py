"""The simplest query: one term, scored by the searcher's Similarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import override

from pyrank.arrays import Floats, Ints
from pyrank.index import DocCursor, IndexReader, Segment
from pyrank.index.coding import CodedPostings
from pyrank.kernels.tables import DOC_COUNT, EXAMPLE_DOC, LENGTH, TF
from pyrank.search.baseline import combine_baselines
from pyrank.search.explanation import Explanation
from pyrank.search.formula import Formula
from pyrank.search.plan import Clause, Plan, ScoredList, first_unfit
from pyrank.search.queries.checks import check_string
from pyrank.search.query import Query
from pyrank.search.scorer import Matches, Scorer
from pyrank.search.weight import Weight
from pyrank.statistics import TermStatistics

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher

_doc_freq = attrgetter("doc_freq")


@dataclass(frozen=True)
class TermQuery(Query):
    """Matches a term, which is a word after analysis, in one field or in all as one bag."""

    term: str
    field: str | None = None

    def __post_init__(self) -> None:
        check_string("a term", self.term)

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        return term_weight(searcher.formula(self.field), self.term).times(boost)

    @override
    def children(self) -> Sequence[Query]:
        return ()

    @override
    def scored_terms(self) -> Sequence[str]:
        return (self.term,)


def term_weight(formula: Formula, term: str) -> "TermWeight":
    weight: TermWeight | None = formula.weights.get(term)
    if weight is None:
        postings = formula.postings(term)
        weight = TermWeight(formula, postings, [formula.statistics(term, postings)], term)
        formula.weights.keep(term, weight, weight.nbytes)
    return weight


class TermWeight(Weight):
    """Scores postings as a term. The Similarity is called once, on their distinct (tf, length).

    Given several terms' statistics, as by a phrase, it adds up the score under each.
    """

    def __init__(
        self,
        formula: Formula,
        postings: CodedPostings,
        terms: Sequence[TermStatistics],
        label: str,
    ) -> None:
        self.formula, self.postings, self.label = formula, postings, label
        self.terms = list(filter(_doc_freq, terms))
        self.boost = 1.0
        self.cost = len(postings.docs)
        if self.cost and self.terms:
            self.scores = formula.scores(postings.table, self.terms[0])
            for term in self.terms[1:]:
                self.scores = self.scores + formula.scores(postings.table, term)
        else:
            self.scores = np.zeros(postings.table.shape[1])
        if formula.has_baseline:
            self.baseline = combine_baselines(map(formula.baseline, self.terms))
        self._list = self._scored_list(self._gains() if self.baseline else self.scores)
        self.prepared_clause: Clause | None = self._list.times(1.0)
        self.nbytes = postings.nbytes + 2 * self.scores.nbytes + self._list.summary.nbytes
        self.nbytes += self.baseline.table.nbytes if self.baseline else 0

    def _gains(self) -> Floats:
        """Give what each group scores beyond its baseline."""
        absent = self.baseline.at(self.postings.table[EXAMPLE_DOC]) if self.baseline else 0
        return self.boost * self.scores - absent

    def _scored_list(self, scores: Floats) -> ScoredList:
        postings, table = self.postings, self.postings.table
        scored = ScoredList(
            postings.docs,
            postings.codes,
            scores,
            table[DOC_COUNT],
            self.formula.reader,
            postings.bitmap,
        )
        if not scored.address:
            bad = first_unfit(scores)
            raise self.formula.refusal(scores[bad], self.label, table[TF, bad], table[LENGTH, bad])
        return scored

    def times(self, boost: float) -> "TermWeight":
        """Give this weight with its scores multiplied. The two share their table."""
        if boost == 1:
            return self
        boosted = object.__new__(type(self))
        vars(boosted).update(vars(self), boost=self.boost * boost, prepared_clause=None)
        boosted.baseline = self.baseline and self.baseline.times(boost)
        return boosted

    @override
    def scorer(self, segment: Segment) -> Scorer | None:
        docs, codes = self.postings.docs, self.postings.codes
        start, end = segment.span(docs)
        if start == end:
            return None
        return TermScorer(docs[start:end] - segment.base, codes[start:end], self.scores, self.boost)

    @override
    def describe(self) -> str:
        fields = ", ".join(self.formula.view.fields)
        return f"{self.label!r} in {fields}, by {self.formula.model.name}"

    @override
    def explain_parts(self, segment: Segment, doc: int) -> list[Explanation]:
        group = self.postings.group_of(segment.base + doc)
        parts = [Explanation(self.boost, "boost")] if self.boost != 1 else []
        parts.append(Explanation(group[TF, 0], "tf, the count in this document"))
        parts.append(Explanation(group[LENGTH, 0], "length of this document"))
        for term in self.terms:
            parts += explain_statistics(self.formula, group, term)
        collection = self.formula.collection
        parts.append(Explanation(collection.doc_count, "doc_count of the collection"))
        return [*parts, Explanation(collection.average_length, "average_length of the collection")]

    @override
    def matches(self, reader: IndexReader) -> Matches:
        return Matches(self.postings.docs.copy(), (self.boost * self.scores)[self.postings.codes])

    @override
    def clause(self, reader: IndexReader) -> Clause:
        if self.prepared_clause is None:
            # A multiple of a difference would round otherwise than the scorers' own arithmetic.
            scored = self._scored_list(self._gains()) if self.baseline else self._list
            self.prepared_clause = scored.times(1.0 if self.baseline else self.boost)
        return self.prepared_clause

    @override
    def plan(self, reader: IndexReader) -> Plan:
        scored = self._scored_list(self.scores) if self.baseline else self._list
        return Plan(should=[scored.times(self.boost)])


def explain_statistics(formula: Formula, group: Ints, term: TermStatistics) -> list[Explanation]:
    parts = [
        Explanation(term.doc_freq, f"doc_freq of {term.text!r}"),
        Explanation(term.total_freq, f"total_freq of {term.text!r}"),
    ]
    by_field = formula.field_parts(group, term) if formula.by_field else []
    for field, _, tf, length, weighted in by_field:
        inputs = [
            Explanation(tf[0], "tf in the field"),
            Explanation(length[0], "length of the field"),
            Explanation(field.average_length, "average_length of the field"),
        ]
        parts.append(Explanation(weighted[0], f"weighted tf in {field.name or 'all'}", inputs))
    return parts


class TermScorer(DocCursor, Scorer):
    """Steps along a term's postings, and looks each one's score up in the Weight's table."""

    def __init__(self, docs: Ints, codes: Ints, scores: Floats, boost: float) -> None:
        super().__init__(docs)
        self.codes, self.scores, self.boost = codes, scores, boost

    @override
    def score(self) -> float:
        return self.boost * self.scores.item(self.codes.item(self.place))

    @property
    @override
    def cost(self) -> int:
        return len(self.docs)
