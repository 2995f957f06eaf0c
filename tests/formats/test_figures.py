"""Each collection, as read here, gives the figure of an independent NumPy implementation."""

import ir_measures
import pytest

from pyrank import Index, IndexSearcher, load_collection, load_model


def figure(collection, index, model, measure):
    searcher = IndexSearcher(index, load_model(model))
    results = searcher.search_many(
        list(collection.topics.values()), k=1000 if measure == "AP" else 10
    )
    run = {
        topic: dict(zip(hits.ids, map(float, hits.scores), strict=True))
        for topic, hits in zip(collection.topics, results, strict=True)
    }
    return ir_measures.parse_measure(measure).calc_aggregate(collection.judgments, run)


@pytest.mark.parametrize(
    ("name", "measure", "expected"),
    [
        ("scifact", "nDCG@10", 0.6831),
        ("vaswani", "AP", 0.2854),
        ("cranfield", "AP", 0.3060),
        ("cacm", "AP", 0.3406),
        ("cmrc2018", "nDCG@10", 0.9863),
    ],
)
def test_default_bm25(shared, name, measure, expected):
    collection = load_collection(shared / "collections" / name)
    index = Index.build(collection.documents)
    assert figure(collection, index, "bm25", measure) == pytest.approx(expected, abs=0.001)


def test_the_sample_tells_the_models_apart():
    sample = load_collection("sample")
    index = Index.build(sample.documents)
    models = ["tfidf", "bm25", "bm25f:weights.title=3"]
    figures = [figure(sample, index, model, "nDCG@10") for model in models]
    assert figures == sorted(figures)
    # The standard library differs a little between versions of Python.
    assert figures == pytest.approx([0.08, 0.35, 0.37], abs=0.03)
