"""A Query, Weight and Scorer of your own: the sooner a term comes, the better."""

from dataclasses import dataclass

from pyrank import BooleanQuery, Index, IndexSearcher, Query, Scorer, TermQuery, Weight
from pyrank.testing import check_query


@dataclass(frozen=True)
class EarlyQuery(Query):
    """Says what to look for. It is a value, and knows of no index."""

    term: str

    def create_weight(self, searcher, boost):
        return EarlyWeight(self.term, boost)


class EarlyWeight(Weight):
    """Lives for one search, and makes a scorer for each segment of the index."""

    def __init__(self, term, boost):
        self.term, self.boost = term, boost

    def scorer(self, segment):
        postings = segment.postings(self.term, "text", positions=True)
        return EarlyScorer(postings.cursor(), self.boost)


class EarlyScorer(Scorer):
    """Walks one segment's postings, and scores the document that it is on."""

    def __init__(self, cursor, boost):
        self.cursor, self.boost = cursor, boost

    def next_doc(self):
        self.doc = self.cursor.next_doc()
        return self.doc

    def score(self):
        return self.boost / (1 + self.cursor.positions[0])


index = Index.build(
    [
        {"id": "first", "text": "Oaks grow slowly."},
        {"id": "second", "text": "Old oaks shelter owls."},
        {"id": "fourth", "text": "Owls nest in oaks."},
    ]
)
searcher = IndexSearcher(index)

# The top k, explanations and nesting all come from the base classes.
queries = {
    "Alone": EarlyQuery("oak"),
    "With owls": BooleanQuery(must=[EarlyQuery("oak")], filter=[TermQuery("owl")]),
}
for name, query in queries.items():
    print(f"{name}:", ", ".join(f"{hit.id} {hit.score:.2f}" for hit in searcher.search(query)))

check_query(EarlyQuery("oak"))
print("EarlyQuery passes the test kit.")
