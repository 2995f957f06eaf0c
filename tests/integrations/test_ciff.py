"""CIFF in and out, against ciff-toolkit's reader and writer."""

import math
import os
from collections import Counter
from contextlib import suppress
from itertools import accumulate

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from index.helpers import WORDS, ranking, trees
from typer.testing import CliRunner

from pyrank import (
    BM25,
    TFIDF,
    Analyzer,
    Dirichlet,
    DuplicateIdError,
    Index,
    IndexSearcher,
    InputError,
    TermWeights,
)
from pyrank.cli import ciff as commands

pytest.importorskip("ciff_toolkit")
from ciff_toolkit.ciff_pb2 import DocRecord, Header, Posting, PostingsList
from ciff_toolkit.read import CiffReader
from ciff_toolkit.write import CiffWriter

from pyrank.integrations.ciff import export_ciff, import_ciff

# Lists of (gap, tf), and records of (docid, id, length). The lengths are not the sums of the tf.
LISTS = [("elm", [(1, 1), (1, 300)]), ("oak", [(0, 2), (2, 1)])]
RECORDS = [(0, "a", 10), (1, "b", 4), (2, "c", 400)]


def written(path, lists=LISTS, records=RECORDS, df=len, **header):
    counts = {
        "version": 1,
        "num_postings_lists": len(lists),
        "total_postings_lists": len(lists),
        "num_docs": len(records),
        "total_docs": len(records),
        "total_terms_in_collection": sum(length for _, _, length in records),
    }
    with CiffWriter(path) as writer:
        writer.write_header(Header(**counts | header))
        writer.write_postings_lists(
            PostingsList(
                term=term,
                df=df(pairs),
                cf=sum(tf for _, tf in pairs),
                postings=[Posting(docid=gap, tf=tf) for gap, tf in pairs],
            )
            for term, pairs in lists
        )
        writer.write_documents(
            DocRecord(docid=docid, collection_docid=id, doclength=length)
            for docid, id, length in records
        )
    return path


def read(path):
    """The header, and each document's counts and length, as the other library reads them."""
    with CiffReader(path) as reader:
        header, lists = reader.header, list(reader.read_postings_lists())
        records = list(reader.read_documents())
    assert [record.docid for record in records] == list(range(len(records)))
    assert [each.term for each in lists] == sorted(each.term for each in lists)
    vectors = {record.collection_docid: {} for record in records}
    for each in lists:
        counts = [posting.tf for posting in each.postings]
        assert (each.df, each.cf) == (len(counts), sum(counts))
        for docid, tf in zip(accumulate(p.docid for p in each.postings), counts, strict=True):
            vectors[records[docid].collection_docid][each.term] = tf
    return header, vectors, {record.collection_docid: record.doclength for record in records}


@pytest.mark.parametrize("name", ["in.ciff", "in.ciff.gz"])
def test_an_import_scores_by_the_files_own_lengths(tmp_path, name):
    import_ciff(written(tmp_path / name), tmp_path / "index", analyzer="english")
    index = Index.open(tmp_path / "index")

    def bm25(tf, length):
        return math.log(1 + 1.5 / 2.5) * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * length / 138))

    expected = [("a", pytest.approx(bm25(2, 10))), ("c", pytest.approx(bm25(1, 400)))]
    assert ranking(IndexSearcher(index, BM25(k1=1.2, b=0.75)).search("Oaks")) == expected
    with index.writer() as writer:
        writer.delete("b")
        assert writer.add("fir") == "3"
        writer.merge()
    index.check()
    assert index.statistics.total_terms == 411


@pytest.mark.parametrize("name", ["out.ciff", "out.ciff.gz"])
def test_an_export_holds_the_live_documents(tmp_path, name):
    documents = [*trees(range(300)), {"id": "空", "title": "", "text": ""}]
    index = Index.build([*documents[:200], {"id": "gone", "text": "unique"}])
    with index.writer() as writer:
        writer.add_all(documents[200:])
        writer.delete("gone")
    export_ciff(index, tmp_path / name)
    header, vectors, lengths = read(tmp_path / name)
    words = {each["id"]: f"{each['title']} {each['text']}".split() for each in documents}
    assert vectors == {id: Counter(some) for id, some in words.items()}
    assert lengths == {id: len(some) for id, some in words.items()}
    assert (header.version, header.total_docs, header.total_postings_lists) == (1, 301, 5)
    assert header.total_terms_in_collection == sum(lengths.values())
    assert header.average_doclength == sum(lengths.values()) / 301

    export_ciff(index, tmp_path / name, fields="title")
    assert read(tmp_path / name)[1]["d1"] == {"elm": 1}
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("memory_mb", [0.05, 1600])
def test_a_round_trip_keeps_every_score_and_the_analyzer(tmp_path, memory_mb):
    index = Index.build(trees(range(1500)), analyzer="english:stem=none")
    export_ciff(index, tmp_path / "x.ciff")
    back = import_ciff(tmp_path / "x.ciff", memory_mb=memory_mb)
    assert back.analyzer.name == "english:stem=none"
    assert (len(back.reader().segments) > 1) == (memory_mb < 1)
    for model in (BM25(), Dirichlet(), TFIDF("lnc.ltc")):
        before, after = (IndexSearcher(each, model).search(WORDS, 2000) for each in (index, back))
        assert ranking(after) == ranking(before)


weights = st.dictionaries(st.text(min_size=1, max_size=2), st.integers(1, 1_000_000), max_size=4)


@settings(max_examples=30)
@given(st.lists(weights, max_size=5))
def test_any_counts_survive_both_ways(tmp_path_factory, vectors):
    file = tmp_path_factory.mktemp("ciff") / "x.ciff"
    export_ciff(Index.build([{"text": TermWeights(vector)} for vector in vectors]), file)
    expected = {str(n): vector for n, vector in enumerate(vectors)}
    assert read(file)[1] == expected
    reader = import_ciff(file).reader()
    assert {id: reader.term_vector(id) for id in reader.ids()} == expected


def test_unusual_but_sound_files(tmp_path):
    lists = [("", [(7, 1)]), ("none", []), ("oak", [(0, 0), (7, 2), (2**30, 1)])]
    records = [(2**30 + 7, "far", 1), (0, "zero", 0), (7, "seven", 3)]
    reader = import_ciff(written(tmp_path / "x", lists, records), analyzer="standard").reader()
    vectors = {id: reader.term_vector(id) for id in reader.ids()}
    assert vectors == {"far": {"oak": 1}, "seven": {"oak": 2}, "zero": {}}


def test_a_queries_only_export_must_be_asked_for(tmp_path, caplog):
    whole = import_ciff(written(tmp_path / "whole"), analyzer="english")
    file = written(tmp_path / "part", LISTS[1:], total_postings_lists=2)
    with pytest.raises(InputError, match=r"1 of 2 terms.*partial=True"):
        import_ciff(file)
    part = import_ciff(file, analyzer="english", partial=True)
    assert "1 of 2 terms" in caplog.text
    assert part.statistics == whole.statistics
    assert ranking(IndexSearcher(part).search("oak")) == ranking(IndexSearcher(whole).search("oak"))
    with pytest.raises(InputError, match="3 of 9 documents"):
        import_ciff(written(file, total_docs=9), partial=True)


def test_what_is_assumed_is_said(tmp_path, caplog):
    import_ciff(written(tmp_path / "x", total_terms_in_collection=500))
    assert "sum to 414" in caplog.text and "as 'english'" in caplog.text
    Index.build(["oak"], tmp_path / "own", analyzer=Analyzer(str.split))
    export_ciff(tmp_path / "own", tmp_path / "x")
    with pytest.raises(InputError, match="custom analyzer"):
        import_ciff(tmp_path / "x")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"num_docs": 2**31 - 1}, "ends too soon"),
        ({"num_docs": 2, "total_docs": 2}, "more than its header"),
        ({"df": lambda pairs: 9}, "df 9, but 2 postings"),
        ({"lists": [("oak", [(1, 1), (0, 1)])]}, "must ascend"),
        ({"lists": [("oak", [(-1, 1)])]}, "must ascend"),
        ({"lists": [("oak", [(1, -1)])]}, "counts from 0"),
        ({"lists": [("oak", [(3, 1)])]}, "document 3 has postings, but no record"),
        ({"lists": LISTS * 2}, "'elm' has two"),
        ({"records": [*RECORDS, (2, "d", 1)]}, "document 2 has two records"),
        ({"records": [*RECORDS, (3, "", 1)]}, "document 3 has no id"),
        ({"records": [*RECORDS[:2], (2, "c", 0)]}, "'c' cannot have the length 0"),
    ],
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, change, message):
    with pytest.raises(InputError, match=f"bad.ciff .*{message}"):
        import_ciff(written(tmp_path / "bad.ciff", **change), tmp_path / "index")
    assert os.listdir(tmp_path) == ["bad.ciff"]


def test_a_repeated_id_is_named(tmp_path):
    with pytest.raises(DuplicateIdError, match="'a'"):
        import_ciff(written(tmp_path / "x", records=[*RECORDS, (3, "a", 1)]))


@pytest.mark.parametrize("name", ["x.ciff", "x.ciff.gz"])
def test_every_truncation_is_refused(tmp_path, name):
    content = written(tmp_path / name).read_bytes()
    for size in range(len(content)):
        (tmp_path / name).write_bytes(content[:size])
        with pytest.raises(InputError, match=name):
            import_ciff(tmp_path / name)


@settings(max_examples=int(os.environ.get("PYRANK_FUZZ", 100)))
@given(st.lists(st.tuples(st.integers(0, 70), st.integers(0, 255)), min_size=1, max_size=3))
def test_altered_bytes_give_a_clear_error_or_a_sound_index(tmp_path_factory, changes):
    file = written(tmp_path_factory.getbasetemp() / "altered.ciff")
    content = bytearray(file.read_bytes())
    for at, byte in changes:
        content[at] = byte
    file.write_bytes(content)
    with suppress(InputError):
        index = import_ciff(file, analyzer="english")
        index.check()
        assert all(map(math.isfinite, IndexSearcher(index).search("oak elm").scores))


def test_the_commands(tmp_path, monkeypatch):
    app = typer.Typer()
    app.command()(commands.import_ciff)
    app.command()(commands.export_ciff)
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "in.ciff")
    for line in ("import-ciff in.ciff --out index --analyzer standard", "export-ciff index out.gz"):
        assert CliRunner().invoke(app, line, catch_exceptions=False).exit_code == 0
    assert read(tmp_path / "out.gz")[1:] == read(tmp_path / "in.ciff")[1:]
    with pytest.raises(InputError, match="name a file"):
        export_ciff("index", "index")
