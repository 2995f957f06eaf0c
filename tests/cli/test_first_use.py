"""What a student or a researcher with a spreadsheet does on the first day."""

import json
from pathlib import Path

import pytest

PAPERS = "{},Title,Year\n1,oak,1999\n2,elm,1999\n3,fir,2001\n4,ash,2003\n"
FILES = "--topics", "topics.csv", "--qrels", "qrels.csv"


@pytest.fixture
def sheets(cli):
    Path("papers.csv").write_text(PAPERS.format("ID"))
    Path("topics.csv").write_text("Topic ID,Query\n1,oak\n2,fir\n", encoding="utf-8-sig")
    Path("qrels.csv").write_text("Topic,Document,Grade\n1,1,1\n2,3,1\n")
    return cli


def average_precision(cli, *arguments):
    outcome = cli("compare", *arguments, *FILES, "-m", "bm25", "--measure", "AP")
    assert outcome.code == 0, outcome.err
    return float(outcome.out.splitlines()[2].split()[1])


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "qrels",
    [
        "Topic ID,Document ID,Relevance,Comment\n1,1,2,\n2,3,1,\n",
        "Topic ID,Document ID,Relevance,Comment\n1,1,2,on oaks\n2,3,1\n",
        "Paper ID,Topic,Relevant?\n1,1,1\n3,2,1\n",
    ],
)
def test_judgments_from_a_spreadsheet(sheets, qrels, separator):
    Path("qrels.csv").write_text(qrels.replace(",", separator))
    assert average_precision(sheets, "--docs", "papers.csv") == 1


def test_an_empty_grade_is_not_guessed(sheets):
    Path("qrels.csv").write_text("Topic,Document,Grade\n1,1,1\n2,3,\n")
    assert "line 3: a grade must be" in sheets("compare", "papers.csv", *FILES).err


def test_a_corpus_file_needs_no_option(sheets):
    assert average_precision(sheets, "papers.csv") == 1


def test_ids_under_another_name_never_score_as_positions(sheets):
    Path("papers.csv").write_text(PAPERS.format("Paper ID"))
    assert "numbered by position" in sheets("index", "papers.csv", "--out", "papers").err
    for source in (["--docs", "papers.csv"], ["--index", "papers"]):
        outcome = sheets("compare", *source, *FILES)
        assert outcome.code == 1
        assert "'Paper ID'. Rename that column to id" in outcome.err


def test_judgments_may_still_name_positions(sheets):
    Path("papers.csv").write_text("Row,Title,Stars\n0,elm,1\n1,oak,3\n2,ash,1\n3,fir,3\n")
    assert average_precision(sheets, "papers.csv") == 1


def test_a_utf8_file_under_another_encoding(sheets):
    outcome = sheets("compare", "papers.csv", *FILES, "--encoding", "cp1252")
    assert "topics.csv, line 1: this file is marked as UTF-8" in outcome.err


def test_what_a_model_file_prints_stays_out_of_the_results(indexed):
    Path("mine.py").write_text("from pyrank import BM25\nclass Mine(BM25): pass\nprint('hello')\n")
    outcome = indexed("search", "trees", "elm", "-m", "mine.py:Mine", "--json")
    assert [hit["id"] for hit in json.loads(outcome.out)] == ["d1"]
    assert "hello" in outcome.err


def test_sample_is_traced_with_no_index_unless_a_folder_has_that_name(cli):
    assert "TermScorer['url']" in cli("trace", "sample", "url").out
    cli("index", "trees.jsonl", "--out", "sample")
    assert cli("search", "sample", "oak", "--count").out == "2\n"
