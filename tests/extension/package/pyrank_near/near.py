from dataclasses import dataclass

from pyrank import NO_MORE_DOCS, Query, Scorer, Weight


@dataclass(frozen=True)
class NearQuery(Query):
    """Matches two different terms within some words of each other, and scores 1 / distance."""

    first: str
    second: str
    within: int = 5

    def create_weight(self, searcher, boost):
        return NearWeight(self, searcher.fields, boost)


class NearWeight(Weight):
    def __init__(self, query, fields, boost):
        self.query, self.fields, self.boost = query, fields, boost

    def scorer(self, segment):
        terms = self.query.first, self.query.second
        cursors = [segment.postings(t, self.fields, positions=True).cursor() for t in terms]
        return NearScorer(*cursors, self.query.within, self.boost)


class NearScorer(Scorer):
    def __init__(self, first, second, within, boost):
        self.first, self.second, self.within, self.boost = first, second, within, boost

    def next_doc(self):
        while (doc := self.first.next_doc()) != NO_MORE_DOCS:
            if self.second.advance(doc) == doc and self.distance() <= self.within:
                break
        self.doc = doc
        return doc

    def distance(self):
        gaps = (abs(a - b) for a in self.first.positions for b in self.second.positions)
        return min(filter(None, gaps), default=self.within + 1)

    def score(self):
        return self.boost / self.distance()
