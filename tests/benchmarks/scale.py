"""Index corpora through the command line, and print the time, peak memory and search speed.

python tests/benchmarks/scale.py WORK_FOLDER CORPUS.jsonl [LARGER.jsonl ...]
"""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path

from peers import best_rate
from report import PYRANK, megabytes, row, table
from workload import query_log

from pyrank import Index, IndexSearcher


def seconds_and_megabytes(*arguments):
    start = time.perf_counter()
    process = subprocess.Popen([*PYRANK, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def search_rates(folder):
    searcher, queries = IndexSearcher(Index.open(folder)), query_log("web")
    searcher.search_many(queries[:3000])
    for k, unseen in (10, queries[3000:4000]), (1000, queries[4000:5000]):
        yield best_rate(1000, lambda k=k, unseen=unseen: [searcher.search(q, k) for q in unseen], 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    arguments = parser.parse_args()
    folders = [arguments.folder / f"scale-{corpus.stem}" for corpus in arguments.corpora]
    # A child's peak counts from its parent's size, so all of them run before this process grows.
    measured = [
        (
            *seconds_and_megabytes("index", corpus, "--out", folder, "--overwrite"),
            megabytes(folder),
            seconds_and_megabytes("search", folder, "python list sort")[0],
        )
        for corpus, folder in zip(arguments.corpora, folders, strict=True)
    ]
    columns = "Indexing, s", "Peak memory, MB", "On disk, MB", "`pyrank search`, s"
    table("Passages", *columns, "Web queries a second, k 10", "k 1000")
    for folder, figures in zip(folders, measured, strict=True):
        reader = Index.open(folder).reader()
        label = f"{len(reader):,} (segments: {len(reader.segments)})"
        row(label, *figures, *search_rates(folder))
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
