"""The contract of a Weight: a query made ready for one search, with the statistics it needs."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from pyrank.errors import ModelError
from pyrank.index import IndexReader, Segment
from pyrank.search.baseline import Baseline
from pyrank.search.explanation import Explanation
from pyrank.search.hits import Hits
from pyrank.search.overriding import drop_stale
from pyrank.search.plan import Clause, Plan, ScoredList, check_docs
from pyrank.search.scorer import Matches, Scorer


class Weight(ABC):
    """Makes a Scorer for each segment. Only `scorer` must be written.

    The scorers define what the query means. The methods from `matches` on are shortcuts to the
    same results, and a subclass that overrides `scorer` gets their defaults back.
    """

    # Roughly how many documents match, however they are split into segments. A Boolean query adds
    # up its clauses in this order on every path, which is why all paths give identical scores.
    cost: int = 0

    # What a hit that does not match this query still scores for it, as under query likelihood.
    baseline: Baseline | None = None

    @abstractmethod
    def scorer(self, segment: Segment) -> Scorer | None:
        """Give a new scorer, or None if nothing in the segment matches."""

    def explain(self, segment: Segment, doc: int) -> Explanation:
        """Say how a document comes by its score. The value is always the scorer's own."""
        scorer = self.scorer(segment)
        if scorer is None or scorer.advance(doc) != doc:
            return Explanation(0.0, f"no match for {self.describe()}", is_match=False)
        return Explanation(float(scorer.score()), self.describe(), self.explain_parts(segment, doc))

    def describe(self) -> str:
        return type(self).__name__

    def explain_parts(self, segment: Segment, doc: int) -> list[Explanation]:
        """Give the children of a matching document's explanation."""
        return []

    def matches(self, reader: IndexReader) -> Matches:
        """Give every live match, numbered through the whole index."""
        parts = [Matches(np.zeros(0, np.int32), np.zeros(0))]
        for segment in reader.segments:
            if (scorer := self.scorer(segment)) is not None:
                if not hasattr(scorer, "drain"):
                    name = type(self).__name__
                    raise ModelError(f"{name}.scorer() must give a Scorer or None, not {scorer!r}")
                docs, scores = _as_arrays(scorer.drain())
                if len(docs) and not 0 <= docs.min() <= docs.max() < segment.doc_count:
                    raise ModelError(f"{type(scorer).__name__} gave a document outside its segment")
                is_live = segment.is_live(docs)
                parts.append(Matches(docs[is_live] + segment.base, scores[is_live]))
        return Matches(*map(np.concatenate, zip(*parts, strict=True)))

    def clause(self, reader: IndexReader) -> Clause:
        """Give the matches for a compiled Boolean query, each score less its baseline."""
        docs, scores = live_matches(self, reader)
        gains = scores if self.baseline is None else scores - self.baseline.at(docs)
        return ScoredList.of(Matches(docs, gains), reader, self).times(1.0)

    def plan(self, reader: IndexReader) -> Plan:
        """Give the work that the compiled search does for this query."""
        return Plan(should=[ScoredList.of(live_matches(self, reader), reader, self).times(1.0)])

    def top(self, reader: IndexReader, k: int) -> Hits:
        """Give the k best matches."""
        return self.plan(reader).top(reader, k)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        shortcuts = dict.fromkeys(("clause", "plan", "top"), ("scorer", "matches"))
        drop_stale(
            cls, Weight, shortcuts | dict.fromkeys(("matches", "explain_parts"), ("scorer",))
        )


def live_matches(weight: Weight, reader: IndexReader) -> Matches:
    """As `weight.matches(reader)`, whatever a subclass has made of that name."""
    if not callable(weight.matches):
        return Weight.matches(weight, reader)
    docs, scores = matches = _as_arrays(weight.matches(reader))
    if len(reader) == reader.max_doc or docs.shape != scores.shape:
        return matches
    check_docs(docs, reader, type(weight).__name__)
    is_live = reader.is_live(docs)
    return matches if is_live.all() else Matches(docs[is_live], scores[is_live])


def _as_arrays(matches: Matches) -> Matches:
    docs, scores = matches
    return Matches(np.asarray(docs, np.int32), np.asarray(scores, np.float64))
