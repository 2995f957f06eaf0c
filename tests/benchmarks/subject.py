"""pyrank as it is timed: through its public interface, on queries that it has not seen."""

import time
from dataclasses import dataclass

import numpy as np

from pyrank import (
    BooleanQuery,
    Hits,
    Index,
    IndexSearcher,
    Matches,
    PhraseQuery,
    Similarity,
    TermQuery,
)

CHECKED = 100
ROLES = {"+:": "must", "#:": "filter", "-:": "must_not"}


@dataclass(frozen=True)
class Pivoted(Similarity):
    """A user's model: nothing in pyrank knows of it."""

    slope: float = 0.2

    def score(self, tf, length, term, collection):
        norm = 1 - self.slope + self.slope * length / collection.average_length
        idf = np.log((collection.doc_count + 1) / term.doc_freq)
        return (1 + np.log(1 + np.log(tf))) / norm * idf


def as_query(kind, line):
    """Build what LucenePeer.java builds from the same line."""
    if kind == "phrase":
        return PhraseQuery(line.split())
    clauses = {role: [] for role in ("should", *ROLES.values())}
    for marked in line.split():
        role = ROLES.get(marked[:2]) if len(marked) > 2 else None
        clauses[role or "should"].append(TermQuery(marked[2:] if role else marked))
    return BooleanQuery(**clauses)


def exhaustive(searcher, query, k):
    """Score every match: a string by adding up whole postings lists, a Query by its scorers."""
    if not isinstance(query, str):
        return searcher.walk(query, k)
    reader, weight = searcher.reader, searcher.prepare(query)
    sums, is_match = np.zeros(reader.max_doc), np.zeros(reader.max_doc, bool)
    for clause in weight.should:
        docs, scores = clause.matches(reader)
        sums[docs] += scores - clause.baseline.at(docs) if clause.baseline else scores
        is_match[docs] = True
    docs = np.flatnonzero(is_match).astype(np.int32)
    scores = sums[docs] + weight.baseline.at(docs) if weight.baseline else sums[docs]
    return Hits.of(reader, Matches(docs, scores), k)


class Subject:
    def __init__(self, workload):
        def build(path):
            documents = (
                {"id": f"d{number}", "title": title, "text": text}
                for number, (title, text) in enumerate(workload.passages())
            )
            Index.build(documents, path, analyzer="whitespace", store=False, overwrite=True)

        self.path = workload.made("pyrank", build)

    def rates(self, queries, k, model=None, threads=None, passes=3):
        """Give queries a second after the warm-up, and for the very first queries.

        Every pass opens the index afresh, so nothing is left from the pass before. With `threads`
        the queries go through `search_many`.
        """
        warm = cold = 0
        count = len(queries.timed)
        for _ in range(passes):
            searcher = IndexSearcher(Index.open(self.path), model)
            cold = max(cold, count / self._run(searcher, queries.warm_up[:count], k, threads)[0])
            self._run(searcher, queries.warm_up[count:], k, threads)
            seconds, results = self._run(searcher, queries.timed, k, threads)
            warm = max(warm, count / seconds)
        checked = CHECKED if isinstance(queries.timed[0], str) else CHECKED // 5
        for query, hits in zip(queries.timed[:checked], results, strict=False):
            assert hits == exhaustive(searcher, query, k), f"wrong hits for {query}"
        return warm, cold

    @staticmethod
    def _run(searcher, queries, k, threads):
        start = time.perf_counter()
        if threads:
            results = searcher.search_many(queries, k, threads)
        else:
            results = [searcher.search(query, k) for query in queries]
        return time.perf_counter() - start, results
