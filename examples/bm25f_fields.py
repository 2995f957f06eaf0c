"""BM25F against adding up field scores.

A sum of one BM25 score for each field lets a word saturate afresh in every field, so one word
said everywhere beats two words said once. BM25F adds up the counts first, and saturates once.
"""

from pyrank import BM25F, BooleanQuery, Index, IndexSearcher

FIELDS = ["title", "tags", "text"]
rows = [
    ("one-word", "Oak timber", "oak wood", "Oak makes strong beams."),
    ("both-words", "Tree diseases", "fungus leaves", "Mildew whitens oak leaves."),
    ("fir", "Fir trees", "needles cones", "Firs stay green forever."),
    ("elm", "Elm trees", "bark beetles", "Beetles kill old elms."),
]
index = Index.build(dict(zip(["id", *FIELDS], row, strict=True)) for row in rows)
query = "oak mildew"

searcher = IndexSearcher(index)
each_field = BooleanQuery(should=[searcher.words_query(query, field) for field in FIELDS])

rankings = {
    "Sum of fields": searcher.search(each_field),
    "BM25F": IndexSearcher(index, BM25F()).search(query),
}
for name, hits in rankings.items():
    print(f"{name}:", ", ".join(f"{hit.id} {hit.score:.2f}" for hit in hits))
