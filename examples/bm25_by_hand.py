"""Work BM25 out with nothing but arithmetic, and check it against the engine."""

from math import isclose, log

from pyrank import BM25, Index, IndexSearcher

K1, B = 1.2, 0.75
texts = ["oak oak elm", "oak fir fir fir pine yew", "elm ash yew"]
query = "oak ash"

documents = [text.split() for text in texts]
average_length = sum(map(len, documents)) / len(documents)


def idf(term):
    """A rare term says more than a common one."""
    doc_freq = sum(term in document for document in documents)
    return log(1 + (len(documents) - doc_freq + 0.5) / (doc_freq + 0.5))


def saturation(term, document):
    """Each repeat adds less than the last, and all count for less in a long document."""
    tf = document.count(term)
    norm = 1 - B + B * len(document) / average_length
    return tf * (K1 + 1) / (tf + K1 * norm)


searcher = IndexSearcher(Index.build(texts, analyzer="whitespace"), BM25(k1=K1, b=B))
for hit in searcher.search(query):
    document = documents[int(hit.id)]
    print(" ".join(document))
    total = 0
    for term in query.split():
        total += idf(term) * saturation(term, document)
        print(f"  {term}: idf {idf(term):.4f} × saturation {saturation(term, document):.4f}")
    print(f"  by hand {total:.4f}, engine {hit.score:.4f}")
    assert isclose(total, hit.score, rel_tol=1e-6)
