"""Bad input gets one message that names its cause, and loses nothing."""

import shlex
from pathlib import Path

import pytest

FILES = {
    "broken.jsonl": b'{"id": "x", "text": "oak"}\n{"id": "y", "text": \n',
    "twice.jsonl": b'{"id": "x", "text": "oak"}\n{"id": "x", "text": "elm"}\n',
    "nameless.jsonl": b'{"id": "x", "text": "oak"}\n{"text": "elm"}\n',
    "latin.jsonl": b'{"id": "x", "text": "caf\xe9"}\n',
    "topics.tsv": b"1\toak\n",
    "papers/thesis.txt": b"years of work",
}

CASES = {
    "index broken.jsonl --out new": ["broken.jsonl", "line 2"],
    "index broken.jsonl --out trees --overwrite": ["broken.jsonl", "line 2"],
    "index broken.jsonl --out trees --append": ["broken.jsonl", "line 2"],
    "index twice.jsonl --out new": ["'x'", "line 1", "line 2"],
    "index trees.jsonl --out trees --append": ["trees.jsonl", "line", "'d"],
    "index nameless.jsonl --out trees --update": ["line 2", "needs an id"],
    "index latin.jsonl --out new": ["line 1", "--encoding"],
    "index trees.jsonl --out new --encoding nope": ["nope"],
    "index absent.jsonl --out new": ["absent.jsonl"],
    "index trees.jsonl --out new --fields titel": ["titel"],
    "index trees.jsonl --out trees --overwrite --fields titel": ["titel"],
    "index trees.jsonl --out new --fields ,": ["--fields"],
    "index trees.jsonl --out new --analyzer klingon": ["klingon", "english"],
    "index trees.jsonl --out trees": ["already holds an index", "--overwrite"],
    "index trees.jsonl --out papers": ["already holds files"],
    "index trees.jsonl --out topics.tsv --overwrite": ["is a file"],
    "index trees.jsonl --out papers --append": ["not a pyrank index"],
    "index trees.jsonl --out trees --append --overwrite": ["--overwrite"],
    "index papers --out trees --append --analyzer standard": ["english", "standard"],
    "index papers --out trees --append --no-store": ["--no-store"],
    "search papers oak": ["papers", "not a pyrank index"],
    "search absent oak": ["no such folder"],
    "search trees oak --model bm52": ["bm52", "bm25"],
    "search trees oak --model bm25:k_one=2": ["k_one", "k1"],
    "search trees oak --model bm25:b=1.5": ["from 0 to 1"],
    "search trees oak --model bm25f:weights.titel=2": ["titel", "text"],
    "search trees oak --model absent.py:Mine": ["absent.py"],
    "search trees oak -k -1": ["k must be"],
    "run trees absent.tsv": ["absent.tsv"],
    "run trees topics.tsv --tag 'two words'": ["two words"],
    "run trees topics.tsv --topic-field plot": ["plot"],
    "run papers topics.tsv": ["not a pyrank index"],
    "stats papers": ["not a pyrank index"],
    "check papers": ["not a pyrank index"],
    "delete papers d1": ["not a pyrank index"],
    "delete trees d1 d9": ["'d9'", "nothing was deleted"],
    "delete trees": ["name the ids"],
    "search trees --syntax '(oak'": ["column"],
    "search trees --syntax titel:oak": ["titel"],
    "trace papers oak": ["not a pyrank index"],
    "trace trees oak -k 0": ["k must be"],
    "lab absent": ["absent"],
    "lab trees --model bm25f:weights.titel=2": ["titel"],
    "lab trees --topics topics.tsv": ["--qrels"],
    "models bm52": ["bm52"],
}


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("command", CASES)
def test_one_message_and_nothing_lost(indexed, command):
    Path("papers").mkdir()
    for name, content in FILES.items():
        Path(name).write_bytes(content)
    before = everything()
    code, out, err = indexed(*shlex.split(command))
    assert (code, out) == (1, "")
    assert err.startswith("error: ")
    assert err.count("error: ") == 1
    assert [words for words in CASES[command] if words not in err] == [], err
    assert everything() == before
