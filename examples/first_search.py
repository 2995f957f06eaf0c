"""Index a few documents, search them, and ask why the winner won."""

from pyrank import Index, IndexSearcher

trees = [
    {"id": "oak", "title": "Oak", "text": "An oak grows slowly and lives for centuries."},
    {"id": "birch", "title": "Birch", "text": "A birch grows fast, and shelters young oaks."},
    {"id": "fir", "title": "Fir", "text": "A fir keeps its needles all winter."},
]
searcher = IndexSearcher(Index.build(trees))

# Queries are analyzed as documents are, so "growing" finds "grows".
query = "the growing oaks"
print("Terms:", searcher.analyze(query))

hits = searcher.search(query)
print(hits)

print("\nWhy the first hit won:")
print(searcher.explain(query, hits[0].id))
