import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyrank.errors import InputError
from pyrank.formats import read_judgments, read_run, read_topics, write_run

TOPICS = {"51": "oak, elm & fir", "52": "note: élm"}
TREC = (
    "<top>\n<num> Number: 051\n<title> Topic: oak,\nelm & fir\n<desc> Description:\nOn oaks.\n"
    "<narr> Narrative\nAny oak.\n</top>\n<TOP><NUM>52</NUM><TITLE>note: élm</TITLE>"
    "<DESC>On elms.</DESC><NARR>Any elm.</NARR></TOP>\n"
)
XML = (
    '<?xml version="1.0"?>\n<topics>\n<topic number="51"><query>oak, elm &amp; fir</query>'
    "<question>On oaks.</question><narrative>Any oak.</narrative></topic>\n"
    '<topic number="52"><query>note: élm</query><description>On elms.</description>'
    "<narrative>Any elm.</narrative></topic>\n</topics>\n"
)


@pytest.mark.parametrize(
    "text",
    [
        TREC,
        XML,
        "51\toak, elm & fir\n52\t note: élm\n",
        "My topics\n\nQID\tQuery\n51\toak, elm & fir\n52\tnote: élm\n",
        'query-id,text\n51,"oak, elm & fir"\n52,note: élm\n',
        "51;oak, elm & fir\n52;note: élm\n",
        "51:oak, elm & fir\n52:note: élm\n",
        "51 oak, elm & fir\n52 note: élm\n",
        '{"_id": "51", "text": "oak, elm & fir"}\n{"qid": 52, "query": "note: élm"}\n',
        '{"51": "oak, elm & fir", "52": {"title": "note: élm"}}\n',
        ".I 51\n.W\noak, elm\n& fir\n.N\nasked by me\n.I 52\n.W\nnote: élm\n",
    ],
)
def test_every_form_of_topics(save, resaved, text):
    assert read_topics(save("topics", resaved(text))) == TOPICS


@pytest.mark.parametrize("text", [TREC, XML])
def test_choosing_the_parts_of_a_topic(save, text):
    path = save("topics.gz", text)
    assert read_topics(path, field="description") == {"51": "On oaks.", "52": "On elms."}
    assert read_topics(path, field="title+narrative")["52"] == "note: élm Any elm."
    with pytest.raises(InputError, match="title, description, narrative"):
        read_topics(path, field="titel")


def test_bare_queries_are_numbered(save):
    assert read_topics(save("q.txt", "oak, elm\n\nfir\n")) == {"1": "oak, elm", "2": "fir"}


@pytest.mark.parametrize(
    ("text", "field", "message"),
    [
        ("1\toak\n1\telm\n", "title", "line 2: topic '1' appears twice"),
        ("1\toak\n", "narrative", "line 1: this topic has no narrative"),
        ("1:oak\n2:elm\nfir\n", "title", "line 3: expected an id and a query"),
        ("\telm trees\n1\toak\n2\tfir\n", "title", "line 1: the topic's id is empty"),
        ("<top><title>oak</top>", "title", "line 1: this topic has no <num>"),
        ("<topics>\n<topic></topics>", "title", "not well-formed XML.*line 2"),
        ("", "title", "holds no topics"),
    ],
)
def test_bad_topics(save, text, field, message):
    with pytest.raises(InputError, match=message):
        read_topics(save("topics", text), field=field)


@pytest.mark.parametrize(
    "text",
    [
        "1 0 a,b 2\n1 0 007 0\n2 0 c -1\n",
        "1 0.5  a,b 2\n\n1\tQ0 007\t0 \n2 1 c -1\n1 2 a,b 2\n",
        "query-id\tcorpus-id\tscore\n1\ta,b\t2\n1\t007\t0\n2\tc\t-1\n",
        "1 a,b 2\n1 007 0\n2 c -1\n",
        'Judged in 2024,,\n,,\nDocNo,Label,QID\n"a,b",2.0,1\n007,0,1\nc,-1,2\n',
        "1;0;a,b;2\n1;0;007;0\n2;0;c;-1\n",
    ],
)
def test_every_form_of_judgments(save, resaved, text):
    expected = {"1": {"a,b": 2, "007": 0}, "2": {"c": -1}}
    assert read_judgments(save("qrels", resaved(text))) == expected


@pytest.mark.parametrize(
    "text", ["01 0046  0 0\n02 7 0 0\n", "1 46 0 0.000\n2 7 0 0.000", "1 46\n2 7"]
)
def test_smart_judgments_list_relevant_pairs(save, text):
    assert read_judgments(save("qrels", text)) == {"1": {"46": 1}, "2": {"7": 1}}


def test_ids_between_tabs_may_hold_spaces(save):
    path = save("test.tsv", "query-id\tcorpus-id\tscore\n1\tOak tree\t1\n")
    assert read_judgments(path) == {"1": {"Oak tree": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0 a 1\n1 0 b\n1 0 c 1\n", "line 2: expected a judgment"),
        ("1 0 a\n1 0 b 1\n1 0 c 1\n", "line 1: expected a judgment"),
        ("1 0 a 1\n1 0 b 0.5\n", "line 2: a grade must be a whole number"),
        ("1 0 a 1\n1 0 a 2\n", "line 2: document 'a' is judged twice"),
        ("qid\tdocno\tscore\n1\td1\t\n", "line 2: expected a judgment"),
        ("1 Q0 a 1 2.5 run\n", "line 1: expected a judgment"),
        ("\n", "holds no judgments"),
    ],
)
def test_bad_judgments(save, text, message):
    with pytest.raises(InputError, match=message):
        read_judgments(save("qrels", text))


@pytest.mark.parametrize(
    "text",
    [
        "1 Q0 a 1 2.5 x\n1\tQ0\tb\t1\t-1e-1\tx\n",
        "qid,docid,docno,rank,score\n1,40,a,0,2.5\n1,41,b,1,-0.1\n",
        "1;Q0;a;1;2,5;x\n1;Q0;b;2;-0,1;x\n",
    ],
)
def test_reading_a_run(save, resaved, text):
    assert read_run(save("run", resaved(text))) == {"1": {"a": 2.5, "b": -0.1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 Q0 a 1 2 x\n1 Q0 a 2 1 x\n", "line 2: document 'a' is ranked twice"),
        ("1 Q0 a 1 2 x\n1 Q0 b 2 nan x\n", "line 2: the score 'nan'"),
        ("1 0 a 1\n", "line 1: expected a line of a TREC run"),
    ],
)
def test_bad_runs(save, text, message):
    with pytest.raises(InputError, match=message):
        read_run(save("run", text))


def test_writing_a_run():
    out = io.StringIO()
    write_run([("7", ["b", "a"], np.float32([0.1, -2])), ("8", [], [])], out, "mine")
    assert out.getvalue() == "7 Q0 b 1 0.1 mine\n7 Q0 a 2 -2.0 mine\n"


@given(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=1))
def test_scores_survive_a_run_file(tmp_path_factory, scores):
    path = tmp_path_factory.getbasetemp() / "scores.run"
    with path.open("w") as out:
        write_run([("1", [f"d{n}" for n in range(len(scores))], np.float32(scores))], out, "x")
    assert np.float32(list(read_run(path)["1"].values())).tolist() == scores


@pytest.mark.parametrize("word", ["a b", "", "a\n", "a\u3000b"])
def test_what_would_break_a_run_s_columns_is_refused(word):
    for topic, id, tag in [(word, "d", "x"), ("1", word, "x"), ("1", "d", word)]:
        with pytest.raises(InputError, match="cannot be written in a TREC run"):
            write_run([(topic, ["c", id], [2.0, 1.0])], io.StringIO(), tag)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("topics.51-100.gz", 50, ("51", "Airbus Subsidies")),
        ("topics.core18.txt", 50, ("321", "Women in Parliaments")),
        ("topics.covid-round1.xml", 30, ("1", "coronavirus origin")),
        ("topics.robust04.txt", 250, ("301", "International Organized Crime")),
        ("topics.web.201-250.txt", 50, ("201", "raspberry pi")),
    ],
)
def test_published_topics_are_read_in_full(shared, name, count, first):
    path = shared / "topic-formats" / name
    assert next(iter(read_topics(path).items())) == first
    for field in ["title", "description"] + ["narrative"] * ("web" not in name):
        texts = read_topics(path, field=field).values()
        assert len(texts) == count
        assert all(
            text and not text.startswith(("Topic:", "Description:", "Narr")) for text in texts
        )


@pytest.mark.parametrize("name", ["qrels.covid-round1.txt", "qrels.web.201-250.txt"])
def test_published_judgments_agree_with_ir_measures(shared, name):
    import ir_measures

    path = shared / "topic-formats" / name
    ours = {(t, d, g) for t, grades in read_judgments(path).items() for d, g in grades.items()}
    assert ours == {tuple(row[:3]) for row in ir_measures.read_trec_qrels(str(path))}


def test_published_query_logs(shared):
    log = shared / "queries" / "topics.mq.1-10000.txt"
    with pytest.raises(InputError, match=r"line \d+: .*--encoding"):
        read_topics(log)
    assert len(read_topics(log, encoding="latin-1")) == 10_000
    assert len(read_topics(shared / "queries" / "topics.msmarco-passage.dev-subset.txt")) == 6980
