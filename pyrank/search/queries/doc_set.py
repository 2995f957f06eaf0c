"""A Weight for a set of documents that all score the same, as those of a filter do."""

import numpy as np
from typing_extensions import override

from pyrank.arrays import Ints
from pyrank.index import DocCursor, IndexReader, Segment
from pyrank.search.plan import Clause, Plan, ScoredList, check_docs
from pyrank.search.scorer import Matches, Scorer
from pyrank.search.weight import Weight


class DocSetWeight(Weight):
    """Takes documents of the whole index, in ascending order, and leaves out the deleted ones."""

    def __init__(self, reader: IndexReader, docs: Ints, score: float, description: str) -> None:
        docs = np.asarray(docs, np.int32)
        check_docs(docs, reader, description)
        self.docs = docs[reader.is_live(docs)]
        self.score, self.description = float(score), description
        self.cost = len(self.docs)
        self._clause: Clause | None = None

    @override
    def scorer(self, segment: Segment) -> Scorer | None:
        start, end = segment.span(self.docs)
        return DocSetScorer(self.docs[start:end] - segment.base, self.score)

    @override
    def describe(self) -> str:
        return self.description

    @override
    def matches(self, reader: IndexReader) -> Matches:
        return Matches(self.docs.copy(), np.full(self.cost, self.score))

    @override
    def clause(self, reader: IndexReader) -> Clause:
        if self._clause is None:
            codes, doc_counts = np.zeros(self.cost, np.int32), np.full(1, self.cost, np.int32)
            scored = ScoredList(self.docs, codes, np.ones(1), doc_counts, reader)
            self._clause = scored.times(self.score)
        return self._clause

    @override
    def plan(self, reader: IndexReader) -> Plan:
        return Plan(should=[self.clause(reader)])


class DocSetScorer(DocCursor, Scorer):
    def __init__(self, docs: Ints, constant: float) -> None:
        super().__init__(docs)
        self.constant = constant

    @override
    def score(self) -> float:
        return self.constant

    @property
    @override
    def cost(self) -> int:
        return len(self.docs)
