"""Search for many queries: plan them in Python, and run each batch of plans in one kernel call."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from pyrank.errors import InputError
from pyrank.index import IndexReader
from pyrank.search.hits import Hits
from pyrank.search.plan import Plan, run_plans
from pyrank.search.weight import Weight

# A batch covers about this many documents in all, so that Ctrl-C never waits long for a kernel.
_DOCS_IN_A_BATCH = 50_000_000
_MOST_QUERIES_IN_A_BATCH = 128


def top_of_each(
    weights: Iterable[Weight], reader: IndexReader, k: int, threads: int | None
) -> list[Hits]:
    """This thread makes the plans, which needs the GIL. The others run them, which does not."""
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1, not {threads!r}")
    helpers = (threads or os.cpu_count() or 1) - 1
    results: list[list[Hits] | Future[list[Hits]]] = []
    running: list[Future[list[Hits]]] = []
    with ThreadPoolExecutor(max(helpers, 1)) as pool:
        for batch, is_last in _batches(iter(weights), reader):
            running = [future for future in running if not future.done()]
            if any(type(weight).top is not Weight.top for weight in batch):
                results.append([weight.top(reader, k) for weight in batch])
                continue
            plans: list[Plan] = [weight.plan(reader) for weight in batch]
            if is_last or len(running) >= 2 * helpers:
                results.append(run_plans(plans, reader, k))
            else:
                running.append(pool.submit(run_plans, plans, reader, k))
                results.append(running[-1])
    lists = (result.result() if isinstance(result, Future) else result for result in results)
    return [hits for some in lists for hits in some]


def _batches(weights: Iterator[Weight], reader: IndexReader) -> Iterator[tuple[list[Weight], bool]]:
    size = min(_DOCS_IN_A_BATCH // (reader.max_doc + 1) + 1, _MOST_QUERIES_IN_A_BATCH)
    while batch := list(islice(weights, size)):
        yield batch, len(batch) < size
