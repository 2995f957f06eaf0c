"""Retrieve with one model and rerank with another, in PyTerrier. Needs the `pyterrier` extra."""

from pyrank import Index, MissingExtraError

try:
    from pyrank.integrations.pyterrier import Retriever
except MissingExtraError as error:
    raise SystemExit(error) from None

index = Index.build(
    [
        {"id": "guide", "text": "Prune an oak in winter."},
        {"id": "chant", "text": "Oak, oak, oak, oak, oak, oak!"},
        {"id": "roses", "text": "Roses flower in June."},
    ]
)
first_stage = Retriever(index, "tfidf")
pipeline = first_stage % 10 >> Retriever(index, "bm25")

for name, system in {"TF-IDF": first_stage, "Reranked by BM25": pipeline}.items():
    results = system.search("pruning oaks")
    print(f"{name}:", ", ".join(f"{row.docno} {row.score:.2f}" for row in results.itertuples()))
