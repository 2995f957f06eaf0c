"""Product search: start from the words, then bring in quality, recency and a filter."""

from datetime import date

from pyrank import (
    BooleanQuery,
    FunctionScoreQuery,
    Index,
    IndexSearcher,
    QualityFactor,
    RangeQuery,
    RecencyDecay,
)

# Strings are searched. Numbers and dates are values, for filters and score functions.
COLUMNS = ["id", "title", "stars", "released", "price"]
rows = [
    ("flimsy", "Kettle", 2.0, date(2025, 3, 1), 15),
    ("classic", "Copper kettle", 4.9, date(2018, 6, 1), 45),
    ("modern", "Steel kettle", 4.5, date(2025, 1, 1), 80),
    ("toaster", "Steel toaster", 5.0, date(2025, 5, 1), 30),
]
index = Index.build(dict(zip(COLUMNS, row, strict=True)) for row in rows)
searcher = IndexSearcher(index)

words = searcher.words_query("kettles")
good = FunctionScoreQuery(words, QualityFactor("stars"))
# A product loses half of its freshness each year, but keeps at least 70% of its score.
freshness = RecencyDecay("released", half_life=365, now=date(2025, 6, 1), floor=0.7)
recent = FunctionScoreQuery(good, freshness)
cheap = BooleanQuery(must=[recent], filter=[RangeQuery("price", high=50)])

steps = {"Words alone": words, "Times stars": good, "Times recency": recent, "Up to 50": cheap}
for step, query in steps.items():
    print(f"{step}:", ", ".join(f"{hit.id} {hit.score:.2f}" for hit in searcher.search(query)))
