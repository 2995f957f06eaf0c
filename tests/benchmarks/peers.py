"""The other engines, each set up to search as fast as it can on one thread.

A peer is warmed up on the very queries that it is timed on, and its best pass counts.
"""

import shutil
import subprocess
import time
from pathlib import Path

from workload import SHARED

K1, B = 1.2, 0.75


def best_rate(count, run, passes=3):
    """Give how many of `count` things a second `run` does, at its best."""
    seconds = []
    for _ in range(passes):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return count / min(seconds)


class Lucene:
    name = "Lucene"

    def __init__(self, workload, java, jar):
        self.workload = workload
        self._java = [java, "-Xmx8g", "--add-modules", "jdk.incubator.vector", "-cp", jar]
        self._process = None

    def index(self, folder, file, mode):
        """Index on two threads, and give the seconds that Lucene itself counted."""
        command = [
            *self._java,
            SHARED / "tools/LuceneBaseline.java",
            "index",
            folder,
            file,
            mode,
            "2",
        ]
        printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return float(printed.split()[-2])

    def rate(self, queries, k, kind="or"):
        if self._process is None:
            terms = self.workload.terms_file
            folder = self.workload.made("lucene", lambda path: self.index(path, terms, "tokens"))
            command = [*self._java, Path(__file__).with_name("LucenePeer.java"), folder]
            pipes = {
                "stdin": subprocess.PIPE,
                "stdout": subprocess.PIPE,
                "stderr": subprocess.DEVNULL,
            }
            self._process = subprocess.Popen(command, text=True, **pipes)
        file = self.workload.folder / "lucene.job"
        file.write_text("\n".join(queries), encoding="utf-8")
        print(kind, file, k, sep="\t", file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())

    def close(self):
        if self._process:
            self._process.communicate()


class Tantivy:
    name = "tantivy"

    def __init__(self, workload):
        import tantivy

        self._tantivy = tantivy
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("all", tokenizer_name="whitespace", index_option="freq")
        self._schema = builder.build()

        def build(path):
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir()
            # One thread and a large heap give one segment.
            writer = tantivy.Index(self._schema, str(path)).writer(3_000_000_000, 1)
            for fields in workload.passages():
                writer.add_document(tantivy.Document(all=" ".join(fields)))
            writer.commit()
            writer.wait_merging_threads()

        self._searcher = tantivy.Index.open(str(workload.made("tantivy", build))).searcher()

    def rate(self, queries, k):
        query_of, should = self._tantivy.Query, self._tantivy.Occur.Should
        made = [
            query_of.boolean_query(
                [(should, query_of.term_query(self._schema, "all", term, "freq")) for term in terms]
            )
            for terms in map(str.split, queries)
        ]
        return best_rate(
            len(made), lambda: [self._searcher.search(q, k, count=False) for q in made]
        )


class Pisa:
    name = "PISA"

    def __init__(self, workload):
        import pyterrier_pisa

        def at(path):
            settings = {"text_field": "text", "stemmer": "none", "stops": "none", "threads": 1}
            return pyterrier_pisa.PisaIndex(str(path), overwrite=True, **settings)

        numbered = enumerate(workload.passages())
        documents = (
            {"docno": str(number), "text": " ".join(fields)} for number, fields in numbered
        )
        self._index = at(workload.made("pisa", lambda path: at(path).index(documents)))

    def rate(self, queries, k):
        import pandas as pd

        topics = pd.DataFrame({"qid": map(str, range(len(queries))), "query": queries})
        rates = []
        for algorithm in "maxscore", "block_max_maxscore", "block_max_wand":
            retrieve = self._index.bm25(K1, B, k, query_algorithm=algorithm)
            rates.append(best_rate(len(queries), lambda: retrieve(topics), passes=2))  # noqa: B023
        return max(rates)


class Bm25s:
    name = "bm25s"

    def __init__(self, model):
        self._model = model

    @classmethod
    def of(cls, term_lists):
        import bm25s

        model = bm25s.BM25(k1=K1, b=B, backend="numba")
        model.index(term_lists, show_progress=False)
        return cls(model)

    @classmethod
    def saved(cls, workload):
        import bm25s

        def build(path):
            term_lists = [" ".join(fields).split() for fields in workload.passages()]
            cls.of(term_lists)._model.save(str(path))

        return cls(bm25s.BM25.load(str(workload.made("bm25s", build))))

    def rate(self, queries, k, passes=2):
        term_lists = [query.split() for query in queries]

        def run():
            self._model.retrieve(term_lists, k=k, n_threads=1, show_progress=False)

        self._model.retrieve(term_lists[:5], k=k, n_threads=1, show_progress=False)
        return best_rate(len(queries), run, passes)
