"""Time pyrank beside Lucene, tantivy, PISA and bm25s in one run, and print the ratios.

    python tests/benchmarks/speed.py CORPUS.jsonl WORK_FOLDER --jar ANSERINI.jar [--only ranked]

docs/speed.md has the method. The work folder keeps the engines' indexes for the next run.
"""

import argparse
import shutil
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean

from peers import Bm25s, Lucene, Pisa, Tantivy, best_rate
from report import PYRANK, megabytes, row, seconds_of, table
from subject import Pivoted, Subject, as_query
from workload import SHARED, QuerySet, Workload, analyze

from pyrank import BM25, BM25F, Corpus, Dirichlet, Index, IndexSearcher, read_topics

LOGS, KS = ("web", "questions", "long"), (10, 1000)

# How a run of terms becomes each kind of query: + must, # filter, - must not.
SHAPES = {
    "AND": lambda terms: [f"+:{term}" for term in terms],
    "phrase": lambda terms: terms,
    "filtered": lambda terms: [*(f"+:{term}" for term in terms[:-1]), f"#:{terms[-1]}"],
    "mixed": lambda terms: [f"+:{terms[0]}", *terms[1:], "-:java"],
}


def ranked(workload, subject, lucene):
    peers = [lucene, Tantivy(workload), Pisa(workload), Bm25s.saved(workload)]
    ours = "BM25", "× fastest", "A user's model", "× fastest", "BM25, no warm-up"
    table("Queries a second", *(peer.name for peer in peers), *ours)
    short = []
    for log, k in product(LOGS, KS):
        queries = workload.queries(log)
        theirs = [peer.rate(queries.timed, k) for peer in peers]
        (bm25, cold), (own, _) = (subject.rates(queries, k, model) for model in (BM25(), Pivoted()))
        row(f"{log}, k {k}", *theirs, bm25, bm25 / max(theirs), own, own / max(theirs), cold)
        short += [(bm25 / max(theirs), own / max(theirs))] * (log != "long")
    means = [geometric_mean(ratios) for ratios in zip(*short, strict=True)]
    print("\nGeometric mean, web and questions: BM25 {:.2f}, a user's model {:.2f}".format(*means))

    searcher = IndexSearcher(Index.open(subject.path), Pivoted(0.3))
    seconds = 1 / best_rate(1, lambda: searcher.search(workload.queries("web").timed[0]), passes=1)
    print(f"A new model's first query, on an index just opened: {1000 * seconds:.1f} ms")


def models(workload, subject, lucene):
    table("Queries a second", "Lucene", "pyrank", "× Lucene")
    for model, log, k in product((BM25F(weights={"title": 2}), Dirichlet(2000)), LOGS, KS):
        queries = workload.queries(log)
        theirs, ours = (
            lucene.rate(queries.timed, k, model.name),
            subject.rates(queries, k, model)[0],
        )
        row(f"{model.name}, {log}, k {k}", theirs, ours, ours / theirs)


def shapes(workload, subject, lucene):
    table(
        "Queries a second",
        "Lucene",
        "One thread",
        "× Lucene",
        "Two threads",
        "× Lucene",
        "Terms seen",
        "× Lucene",
    )
    runs = workload.queries("runs")
    for (kind, shape), k in product(SHAPES.items(), KS):
        lines = [
            [" ".join(shape(run.split())) for run in part] for part in (runs.warm_up, runs.timed)
        ]
        queries = QuerySet(kind, *([as_query(kind, line) for line in part] for part in lines))
        theirs = lucene.rate(lines[1], k, kind)
        one, two = (subject.rates(queries, k, threads=threads)[0] for threads in (1, 2))
        # Lucene is warmed up on the timed queries, and here pyrank is too.
        seen = subject.rates(replace(queries, warm_up=queries.timed), k, threads=1)[0]
        row(f"{kind}, k {k}", theirs, one, one / theirs, two, two / theirs, seen, seen / theirs)


def threads(workload, subject, lucene):
    table("`search_many`, queries a second", "One thread", "Two threads", "Ratio")
    for log, k in product(LOGS, KS):
        one, two = (subject.rates(workload.queries(log), k, threads=count)[0] for count in (1, 2))
        row(f"{log}, k {k}", one, two, two / one)


def scifact(workload, subject, lucene):
    folder = SHARED / "collections/scifact"
    documents = [analyze(f"{each['title']} {each['text']}") for each in Corpus(folder)]
    queries = [" ".join(analyze(text)) for text in read_topics(folder / "queries.jsonl").values()]
    searcher, peer = (
        IndexSearcher(Index.build(documents, analyzer="whitespace")),
        Bm25s.of(documents),
    )
    table("SciFact, queries a second", "bm25s", "pyrank", "× bm25s")
    # bm25s is given lists of terms too.
    for (form, given), k in product(
        {"lists": [q.split() for q in queries], "strings": queries}.items(), KS
    ):
        theirs = peer.rate(queries, k, passes=20)
        ours = best_rate(len(queries), partial(searcher.search_many, given, k, 1), passes=20)
        row(f"{form}, k {k}", theirs, ours, ours / theirs)


def indexing(workload, subject, lucene):
    ours, theirs = workload.folder / "pyrank-raw", workload.folder / "lucene-raw"
    options = ["--out", ours, "--overwrite", "--no-positions", "--no-store", "--threads", "2"]
    their_seconds = min(lucene.index(theirs, workload.raw_file, "english") for _ in range(2))
    our_seconds = seconds_of([*PYRANK, "index", workload.corpus, *options], passes=2)
    table("Indexing raw text on two threads", "Lucene", "pyrank", "Ratio")
    row("seconds", their_seconds, our_seconds, their_seconds / our_seconds)
    row("megabytes", megabytes(theirs), megabytes(ours), megabytes(ours) / megabytes(theirs))
    shutil.rmtree(theirs)


def start_up(workload, subject, lucene):
    bare = seconds_of([sys.executable, "-c", "import numba"], passes=7)
    whole = seconds_of([*PYRANK, "search", subject.path, "python list sort"], passes=7)
    table("A whole process", "`import numba`", "`pyrank search`", "Difference")
    row("seconds", bare, whole, whole - bare)


PARTS = {
    part.__name__: part for part in (ranked, models, shapes, threads, scifact, indexing, start_up)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--jar", required=True, help="a jar that holds Lucene 10.5")
    parser.add_argument("--java", default="java", help="Java 21 or newer")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    workload = Workload(arguments.corpus, arguments.folder)
    subject, lucene = Subject(workload), Lucene(workload, arguments.java, arguments.jar)
    start = time.perf_counter()
    for name in arguments.only:
        PARTS[name](workload, subject, lucene)
    lucene.close()
    print(f"\nThe run took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
