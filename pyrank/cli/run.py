"""`pyrank run`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pyrank.cli import arguments, options
from pyrank.cli.console import note, progress

if TYPE_CHECKING:
    from pyrank.search import IndexSearcher

_TOPICS_AT_ONCE = 512


def run(
    folder: arguments.IndexArgument,
    topics: Annotated[Path, typer.Argument(metavar="TOPICS", help="A file of topics.")],
    model: options.ModelOption = "bm25",
    k: arguments.KOption = 1000,
    topic_field: options.TopicFieldOption = "title",
    tag: Annotated[str, typer.Option(metavar="WORD", help="The run's last column.")] = "pyrank",
    encoding: options.EncodingOption = "utf-8",
    threads: arguments.ThreadsOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Search for every topic in a file, and print a TREC run."""
    from pyrank.formats import read_topics, write_run
    from pyrank.index import Index
    from pyrank.models import load_model
    from pyrank.search import IndexSearcher

    notes: list[str] = []
    texts = read_topics(topics, field=topic_field, encoding=encoding, notes=notes)
    for line in notes:
        note(f"note: {line}")
    # With no hits this writes nothing, and refuses a bad tag or topic id before any work.
    write_run([(topic, [], []) for topic in texts], sys.stdout, tag)
    index = Index.open(folder)
    searcher = IndexSearcher(index, load_model(model))

    unanswered = []
    with options.cluster(scheduler) as executor, progress("Searching", len(texts)) as advance:
        if executor is None:
            rankings = _rankings(searcher, texts, k, threads)
        else:
            from pyrank.experiments import search_topics

            rankings = search_topics(index, texts, searcher.similarity, k, executor=executor)
        for done, ranking in enumerate(rankings, 1):
            write_run([ranking], sys.stdout, tag)
            if not ranking[1]:
                unanswered.append(ranking[0])
            advance(done)
    if unanswered:
        count = arguments.counted(len(unanswered), "topic")
        note(f"note: no hits for {count}, such as {unanswered[0]!r}")


def _rankings(
    searcher: "IndexSearcher", texts: dict[str, str], k: int, threads: int | None
) -> Iterator[tuple[str, Sequence[str], Any]]:
    topics = list(texts)
    for start in range(0, len(topics), _TOPICS_AT_ONCE):
        batch = topics[start : start + _TOPICS_AT_ONCE]
        found = searcher.search_many([texts[topic] for topic in batch], k, threads)
        for topic, hits in zip(batch, found, strict=True):
            yield topic, hits.ids, hits.scores
