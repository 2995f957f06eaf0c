"""Why BM25 beats TF-IDF on long documents: repeats saturate, and length is discounted."""

from pyrank import BM25, TFIDF, Index, IndexSearcher

filler = "Rain fell on the fields, and the farmers waited for spring. " * 10
index = Index.build(
    [
        {"id": "guide", "text": "Prune an oak in winter."},
        # It never speaks of pruning, but it is long enough to mention oaks twelve times.
        {"id": "almanac", "text": (filler + "An oak stood by the gate. ") * 12},
        {"id": "roses", "text": "Roses flower in June."},
        {"id": "firs", "text": "Firs keep their needles."},
        {"id": "elms", "text": "Elms line the avenue."},
    ]
)

models = {
    "TF-IDF counts every repeat in full": TFIDF(),
    "BM25 with b=0 lets repeats saturate": BM25(b=0),
    "BM25 also discounts length": BM25(),
}
for lesson, model in models.items():
    hits = IndexSearcher(index, model).search("pruning oaks")
    print(f"{lesson}:", ", ".join(f"{hit.id} {hit.score:.2f}" for hit in hits))
