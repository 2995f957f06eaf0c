"""The transformer inside PyTerrier's own pipelines and experiments."""

import pickle
import sys

import pytest
from index.helpers import ranking, trees

from pyrank import BM25, Index, IndexSearcher, InputError, load_collection

pt = pytest.importorskip("pyterrier")
import pandas as pd  # noqa: E402

from pyrank.integrations.pyterrier import Retriever  # noqa: E402

TOPICS = pd.DataFrame({"qid": ["1", "2", "3"], "query": ["what's oak?", "zzz", "elm fir"]})


@pytest.fixture(scope="module")
def index():
    return Index.build(trees(range(30)))


def of(results, qid):
    rows = results[results["qid"] == qid]
    assert list(rows["rank"]) == list(range(len(rows)))
    return list(zip(rows["docno"], rows["score"], strict=True))


def test_retrieval_gives_the_searchers_ranking(index):
    results = Retriever(index, "bm25:k1=2", num_results=7, metadata=["year"])(TOPICS.assign(x=1))
    for qid, query in TOPICS.itertuples(index=False):
        assert of(results, qid) == ranking(IndexSearcher(index, BM25(k1=2)).search(query, 7))
    assert list(results["docno"]) == [f"d{year}" for year in results["year"]]
    assert list(results["x"]) == [1] * 14


def test_reranking_scores_every_row_and_keeps_its_columns(index):
    first = (Retriever(index, metadata=["year"]) % 9)(TOPICS)
    results = Retriever(index, "dirichlet")(first.assign(query="yew"))
    searcher = IndexSearcher(index, Retriever(index, "dirichlet").model)
    for qid in "13":
        assert of(results, qid) == ranking(searcher.rerank("yew", dict(of(first, qid))))
    assert list(results["docno"]) == [f"d{year}" for year in results["year"]]
    assert len(results) == 18


def test_features_weighted_terms_and_empty_frames(index):
    bm25, tfidf = Retriever(index), Retriever(index, "tfidf")
    found = ((bm25 % 3) >> (bm25**tfidf)).search("oak")
    assert [features[0] for features in found["features"]] == list(found["score"])
    doubled = bm25(pd.DataFrame({"qid": ["1"], "query_toks": [{"oak": 2}]}))
    assert list(doubled["score"]) == pytest.approx(list(2 * bm25.search("oak")["score"]))
    assert list(bm25(TOPICS[:0])) == ["qid", "query", "docno", "score", "rank"]
    assert pickle.loads(pickle.dumps(bm25))(TOPICS).equals(bm25(TOPICS))


def test_bad_frames_are_refused(index):
    with pytest.raises(pt.validate.InputValidationError):
        Retriever(index)(TOPICS[["qid"]])
    with pytest.raises(InputError, match="'nowhere'"):
        Retriever(index)(TOPICS.assign(docno="nowhere"))
    with pytest.raises(InputError, match="'1' has no text"):
        Retriever(index)(TOPICS.assign(query=None))


def test_a_grid_scan_changes_the_models_parameters(index):
    retriever = Retriever(index)
    qrels = pd.DataFrame({"qid": ["1"], "docno": ["d20"], "label": [1]})
    scan = pt.GridScan(retriever, {retriever: {"b": [0, 1]}}, TOPICS, qrels, ["recip_rank"])
    ranks = [IndexSearcher(index, BM25(b=b)).search("oak", 30).ids.index("d20") + 1 for b in (0, 1)]
    assert list(scan["recip_rank"]) == [1 / rank for rank in ranks]
    assert ranks[0] != ranks[1]


def test_an_experiment_gives_the_known_figure_with_no_java(shared):
    collection = load_collection(shared / "collections" / "vaswani")
    topics = pd.DataFrame(collection.topics.items(), columns=["qid", "query"])
    qrels = pd.DataFrame(
        [(qid, *pair) for qid, labels in collection.judgments.items() for pair in labels.items()],
        columns=["qid", "docno", "label"],
    )
    index = Index.build(collection.documents)
    bm25 = Retriever(index)
    systems = [bm25, Retriever(index, "tfidf") % 20 >> bm25]
    table = pt.Experiment(systems, topics, qrels, ["map"], validate="error")
    assert table["map"][0] == pytest.approx(0.2854, abs=0.003)
    assert 0 < table["map"][1] < table["map"][0]
    assert "jnius" not in sys.modules and not pt.java.started()
