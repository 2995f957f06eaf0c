"""Search for many queries: plan them in Python, and run each batch of plans in one kernel call."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

from pyrank.arrays import Ints
from pyrank.index import IndexReader
from pyrank.search.hits import Hits
from pyrank.search.plan import Plan, hits_of_each, run_plans
from pyrank.search.weight import Weight
from pyrank.threads import thread_count

# A batch covers about this many documents in all, so that Ctrl-C never waits long for a kernel.
_DOCS_IN_A_BATCH = 50_000_000
_MOST_IN_A_BATCH = 128
_WAITING_PER_HELPER = 4


def top_of_each(
    weights: Iterable[Weight], reader: IndexReader, k: int, threads: int | None
) -> list[Hits]:
    """This thread makes the plans, which needs the GIL. The others run them, which does not."""
    helpers = thread_count(threads) - 1
    weights = iter(weights)
    size = min(_DOCS_IN_A_BATCH // (reader.max_doc + 1) + 1, _MOST_IN_A_BATCH)
    batches: list[list[Hits]] = []
    handed_over: deque[tuple[list[Hits], list[Plan], Future[tuple[Ints, Ints]]]] = deque()

    def finish(
        hits: list[Hits], plans: list[Plan], future: Future[tuple[Ints, Ints]] | None
    ) -> None:
        found = future.result() if future and not future.cancel() else run_plans(plans, reader, k)
        hits += hits_of_each(*found, reader, k)

    with ThreadPoolExecutor(max(helpers, 1)) as pool:
        while batch := list(islice(weights, size)):
            batches.append(hits := [])
            if any(type(weight).top is not Weight.top for weight in batch):
                hits += [weight.top(reader, k) for weight in batch]
                continue
            plans = [weight.plan(reader) for weight in batch]
            while handed_over and handed_over[0][2].done():
                finish(*handed_over.popleft())
            if len(batch) == size and len(handed_over) < _WAITING_PER_HELPER * helpers:
                handed_over.append((hits, plans, pool.submit(run_plans, plans, reader, k)))
            else:
                finish(hits, plans, None)
        # From the last, so that this thread takes back what no helper has started on.
        while handed_over:
            finish(*handed_over.pop())
    return [each for hits in batches for each in hits]
