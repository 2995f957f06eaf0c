"""Whatever a file holds, a reader gives a result or a PyrankError, and does so quickly."""

import contextlib
import os
import random
import time

import pytest

from pyrank.errors import PyrankError
from pyrank.formats import Corpus, read_judgments, read_run, read_topics

ROUNDS = int(os.environ.get("PYRANK_FUZZ_ROUNDS", "60"))
SEEDS = {
    "a.jsonl": b'{"id": "1", "text": "oak"}\n{"docid": 2, "metadata": {"query": "elm"}}\n',
    "a.json": b'[{"id": "1", "text": "oak"},\n {"1": {"title": "elm"}}]',
    "a.csv": b'Trees\nid,text,year\n1,"oak, elm",1999\n2,fir,"1,5"\n',
    "a.tsv": b'1\toak\n2\t"elm"\n',
    "a.trec": b"<DOC>\n<DOCNO>1</DOCNO><HL>oak &#233;</HL><!-- x -->\n</DOC>\n",
    "a.all": b".I 1\n.T\noak\n.W\nelm\n.I 2\n",
    "topics": b"<top>\n<num> Number: 051\n<title> Topic: oak\n</top>\n",
    "a.xml": b'<?xml version="1.0" encoding="utf-8"?><topic number="1"><query>a</query></topic>',
    "a.txt": b"1:oak\n2:elm\n",
    "qrels": b"qid,docno,label\n1,a,1\n",
    "cranqrel": b"1 0 a 1\n1 0 b -1\n",
    "run": b"1 Q0 a 1 2.5 x\n1 Q0 b 2 1e-3 x\n",
}
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"',;|:<>{}[]&#.-01\xff\x0c\x1c"),
    *"\ufeff ² ٣ \x85 \u2028 İ".encode().split(),
    *rb"null NaN 1e999 \ud800 id sep= .I <DOC> </top> &#x110000;".split(),
    b"\x1f\x8b",
    b"9" * 5000,
]


def read_every_way(path, encoding="utf-8"):
    def read_corpus(path, encoding):
        return [list(part) for part in Corpus(path, encoding=encoding).parts(2)]

    for read in (read_corpus, read_topics, read_judgments, read_run):
        with contextlib.suppress(PyrankError):
            read(path, encoding=encoding)


@pytest.mark.parametrize("name", SEEDS)
def test_mutated_files_raise_only_our_errors(save, name):
    generator = random.Random(name)
    for _ in range(ROUNDS):
        data = bytearray(SEEDS[name])
        for _ in range(generator.randint(1, 5)):
            start = generator.randint(0, len(data))
            piece = generator.choice([b"", *PIECES, generator.choice([*SEEDS.values()])])
            data[start : start + generator.choice([0, 0, 1, 3, 20])] = piece
        encoding = generator.choice(["utf-8"] * 6 + ["latin-1", "utf-16"])
        read_every_way(save(name, bytes(data)), encoding)


@pytest.mark.parametrize("name", ["a", "a.csv", "a.json"])
@pytest.mark.parametrize("piece", ["[", "1", " ", '"', ",", "<a ", "<!--", "<a>", "&a", "1,"])
def test_long_repeats_take_no_quadratic_time(save, name, piece):
    started = time.process_time()
    for start, end in [("", "x"), ("<doc><top><num>", "</top></doc>"), (".I 1\n", "x")]:
        read_every_way(save(name, start + piece * (60_000 // len(piece)) + end))
    assert time.process_time() - started < 3
