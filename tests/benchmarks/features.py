"""Time pyrank's other features, on the whole corpus and on its first 10,000 passages.

python tests/benchmarks/features.py CORPUS.jsonl CHINESE.jsonl WORK_FOLDER
"""

import argparse
import io
import random
import shutil
import tempfile
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from report import PYRANK, row, seconds_of, table
from workload import analyze, query_log

import pyrank
from pyrank import Corpus, Index, IndexSearcher


@dataclass(frozen=True)
class CountQuery(pyrank.Query):
    """A user's query, which steps through postings in Python."""

    term: str

    def create_weight(self, searcher, boost):
        return CountWeight(self.term)


@dataclass
class CountWeight(pyrank.Weight):
    term: str

    def scorer(self, segment):
        return CountScorer(segment.postings(self.term))


class CountScorer(pyrank.PostingsCursor, pyrank.Scorer):
    def score(self):
        return self.tf


def milliseconds(work, items, count=100):
    """Give the mean time for each of `count` items, after a warm-up on as many others."""
    for item in items[count : 2 * count]:
        work(item)
    start = time.perf_counter()
    for item in items[:count]:
        work(item)
    return 1000 * (time.perf_counter() - start) / count


def searching(index):
    texts = [text for text in query_log("web") if analyze(text)]
    for name in [*pyrank.available_models(), "tfidf:weighting=lnc.ltc"]:
        # Opened afresh, so that no model finds postings that another has decoded.
        searcher = IndexSearcher(Index.open(index.path), pyrank.load_model(name))
        yield f"search under `{name}`", milliseconds(searcher.search, texts, 300)

    searcher = IndexSearcher(Index.open(index.path))
    words, quality = searcher.words_query, pyrank.QualityFactor("stars")
    good = pyrank.RangeQuery("stars", low=4)
    terms = [max(analyze(text), key=len) for text in texts[:200]]
    kinds = {
        "a score function": [pyrank.FunctionScoreQuery(words(t), quality) for t in texts[:200]],
        "a range filter": [pyrank.BooleanQuery([words(t)], filter=[good]) for t in texts[:200]],
        "a prefix of four letters": [pyrank.PrefixQuery(term[:4]) for term in terms if term[3:]],
        "a fuzzy term": [pyrank.FuzzyQuery(term) for term in terms if term[4:]],
        "a user's Scorer on one term": list(map(CountQuery, terms)),
    }
    for kind, queries in kinds.items():
        yield f"search with {kind}", milliseconds(searcher.search, queries, 30)

    found = [(t, hits) for t in texts[:2000] if len(hits := searcher.search(t, 1000)) >= 10]
    yield "`explain`", milliseconds(lambda pair: searcher.explain(pair[0], pair[1][0].id), found)
    yield "the ids of up to 1,000 hits", milliseconds(lambda pair: pair[1].ids, found)
    yield "10 stored documents", milliseconds(lambda p: [h.document for h in p[1][:10]], found)

    def write(pair):
        pyrank.write_run([("1", pair[1].ids, pair[1].scores)], io.StringIO())

    yield "writing a topic of a run", milliseconds(write, found)
    run = {str(n): {hit.id: hit.score for hit in hits} for n, (_, hits) in enumerate(found[:100])}
    judged = {topic: dict.fromkeys(islice(scores, 0, 50, 5), 1) for topic, scores in run.items()}
    yield (
        "evaluating a topic",
        milliseconds(lambda _: pyrank.evaluate(judged, run), [0, 0], 1) / 100,
    )


def changing(index):
    def commit(number):
        with index.writer() as writer:
            writer.update({"id": f"d{number}", "title": "Oak", "text": "An oak grows slowly."})

    yield "a commit of one update", milliseconds(commit, range(40), 20)
    ids = random.Random(1).sample(index.reader().ids(), len(index) // 10)
    for size in 0.03, 0.008, 0.002:
        reader, some = index.reader(), [ids.pop() for _ in range(int(size * len(index)))]
        with index.writer() as writer:
            for id in some:
                writer.update(reader.document(reader.doc_of(id)))
    searcher = IndexSearcher(index)
    for k in 10, 1000:
        work = lambda text, k=k: searcher.search(text, k)  # noqa: E731
        texts = query_log("web")[k:]
        yield f"`bm25` after updating 4% in several commits, k {k}", milliseconds(work, texts, 300)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "corpus", "chinese", "folder":
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    path, columns = arguments.folder / "features", []
    for limit in 10_000, None:
        numbered = enumerate(islice(Corpus(arguments.corpus), limit))
        documents = (document | {"stars": number % 5 + 1} for number, document in numbered)
        index = Index.build(documents, path, overwrite=True)
        columns.append(dict(searching(index)) | dict(changing(index)))
    table("Milliseconds", "10,000 passages", "All")
    for label in columns[0]:
        row(label, *(column[label] for column in columns))

    table("Command", "Seconds")
    for analyzer in "english", "chinese":
        options = ["--out", path, "--overwrite", "--analyzer", analyzer]
        seconds = seconds_of([*PYRANK, "index", arguments.chinese, *options], 2)
        size = arguments.chinese.stat().st_size / 1e6
        row(f"`pyrank index` of {size:.0f} MB of Chinese, `{analyzer}`", seconds)
    with tempfile.TemporaryDirectory() as cache:
        for label in "compiling", "with the kernels cached":
            seconds = seconds_of([*PYRANK, "compare", "sample"], 1, NUMBA_CACHE_DIR=cache)
            row(f"`pyrank compare sample`, {label}", seconds)
    shutil.rmtree(path)


if __name__ == "__main__":
    main()
