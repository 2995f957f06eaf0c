"""Score one window of documents under a Boolean plan, skipping those that cannot be hits.

This is MaxScore (Turtle and Flood, 1995) with the bounds of each window. The last clauses, whose
bounds add up to less than the threshold, cannot make a hit alone. So only the first ones bring
candidates, and the rest are probed for the candidates that are still in reach.

Scores are always added in the order of the clauses, which is the order that the scorers use too.
"""

from typing import NamedTuple

import numpy as np

from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.lists import CODES, DOCS, LOWEST, MAXIMA, SCORES, WINDOW
from pyrank.kernels.machine import double_bits, floats_at, ints_at, longs_at

# A plan is an array of eight-byte cells: this header, then a list's address and a weight for each
# clause. The clauses stand in the order must, should, filter, must not. A document's baseline,
# if there is one, is `table[classes[doc]]`.
MUSTS, SHOULDS, FILTERS, MUST_NOTS, MINIMUM_SHOULD, CLASSES, TABLE, TABLE_SIZE = range(8)
HEADER = 8

# A sum is -0.0 only until something is added to it, so that marks a document with no score yet.
_UNTOUCHED_BITS = -(1 << 63)
# One binary search costs about as much as marking this many postings.
_SEARCH_COST = 24


class Scratch(NamedTuple):
    """Working space for one window. The candidates are the first entries of the first four."""

    docs: Array
    scores: Array
    should_counts: Array
    places: Array
    sums: Array
    marks: Array


@kernel
def new_scratch() -> Scratch:
    ints = np.empty((3, WINDOW + 1), np.int32)
    sums, marks = np.full(WINDOW, -0.0), np.zeros(WINDOW, np.int32)
    return Scratch(ints[0], np.empty(WINDOW + 1), ints[1], ints[2], sums, marks)


@step
def clause_count(plan: Array) -> int:
    return signed(plan[MUSTS] + plan[SHOULDS] + plan[FILTERS] + plan[MUST_NOTS])


@step
def list_of(plan: Array, clause: int) -> int:
    return signed(plan[unsigned(HEADER + 2 * clause)])


@step
def weight_of(plan: Array, clause: int) -> float:
    return float(floats_at(signed(plan.ctypes.data))[HEADER + 2 * clause + 1])


@step
def is_required(plan: Array, clause: int) -> bool:
    first_filter = plan[MUSTS] + plan[SHOULDS]
    return bool(clause < plan[MUSTS] or first_filter <= clause < first_filter + plan[FILTERS])


@step
def span(plan: Array, clause: int, window: int, windows: int) -> tuple[int, int]:
    """Give where a clause's postings in a window start and end."""
    cells = longs_at(list_of(plan, clause))
    return cells[MAXIMA + windows + window], cells[MAXIMA + windows + window + 1]


@step
def bound(summary_address: int, weight: float, window: int) -> float:
    """Give the most that a clause can add to a score in a window."""
    summary = floats_at(summary_address)
    return float(max(weight * summary[MAXIMA + window], weight * summary[LOWEST], 0.0))


@step
def _arrays(plan: Array, clause: int) -> tuple[Array, Array, Array]:
    cells = longs_at(list_of(plan, clause))
    return ints_at(cells[DOCS]), ints_at(cells[CODES]), floats_at(cells[SCORES])


@step
def _take_one(
    plan: Array, clause: int, start: int, end: int, weight: float, need: float, work: Scratch
) -> int:
    """Make candidates of one clause's postings that score at least `need`."""
    docs, codes, scores = _arrays(plan, clause)
    count = 0
    for at in range(start, end):
        score = weight * scores[codes[at]]
        work.docs[unsigned(count)], work.scores[unsigned(count)] = docs[at], score
        count += score >= need
    return count


@step
def _take_union(
    plan: Array, clauses: int, window: int, windows: int, need: float, work: Scratch
) -> int:
    """Add up the first clauses, and make candidates of the documents that reach `need`."""
    for clause in range(clauses):
        docs, codes, scores = _arrays(plan, clause)
        weight = weight_of(plan, clause)
        start, end = span(plan, clause, window, windows)
        for at in range(start, end):
            work.sums[unsigned(docs[at] & (WINDOW - 1))] += weight * scores[codes[at]] + 0.0
    count = 0
    for clause in range(clauses):
        docs = _arrays(plan, clause)[0]
        start, end = span(plan, clause, window, windows)
        for at in range(start, end):
            doc = docs[at]
            score = work.sums[unsigned(doc & (WINDOW - 1))]
            work.sums[unsigned(doc & (WINDOW - 1))] = -0.0
            work.docs[unsigned(count)], work.scores[unsigned(count)] = doc, score
            count += (score >= need) & (double_bits(score) != _UNTOUCHED_BITS)
    return count


@step
def _locate(docs: Array, start: int, end: int, count: int, work: Scratch) -> int:
    """Give each candidate the only place where the list could hold it. Gives the postings read."""
    if end - start < _SEARCH_COST * count:
        for at in range(start, end):
            work.marks[unsigned(docs[at] & (WINDOW - 1))] = at
        for i in range(count):
            # A mark left by another list is harmless, once it points into this one.
            mark = work.marks[unsigned(work.docs[i] & (WINDOW - 1))]
            work.places[i] = min(max(mark, start), end - 1)
        return end - start
    # All the searches take each step together, so their waits for memory overlap.
    for i in range(count):
        work.places[i] = start
    size = end - start
    while size > 1:
        half = size >> 1
        for i in range(count):
            work.places[i] += half * (docs[work.places[i] + half] <= work.docs[i])
        size -= half
    return count


@step
def _probe(
    plan: Array, clause: int, start: int, end: int, count: int, need: float, work: Scratch
) -> tuple[int, int]:
    """Apply a clause to the candidates, and keep those that pass it and still reach `need`."""
    docs, codes, scores = _arrays(plan, clause)
    read = _locate(docs, start, end, count, work)
    is_scored = clause < plan[MUSTS] + plan[SHOULDS]
    is_should = is_scored and clause >= plan[MUSTS]
    passes_found = is_should or is_required(plan, clause)
    passes_missing = not is_required(plan, clause)
    weight = weight_of(plan, clause) if is_scored else 0.0
    kept = 0
    for i in range(count):
        doc, place = work.docs[i], work.places[i]
        found = docs[place] == doc
        score = work.scores[i] + weight * scores[codes[place]] * found
        work.docs[unsigned(kept)], work.scores[unsigned(kept)] = doc, score
        work.should_counts[unsigned(kept)] = work.should_counts[i] + (found & is_should)
        kept += (score >= need) & (passes_found if found else passes_missing)
    return kept, read


@step
def _reset(count: int, should_count: int, keep_scores: bool, work: Scratch) -> None:
    for i in range(count):
        work.should_counts[i] = should_count
    if not keep_scores:
        for i in range(count):
            work.scores[i] = 0.0


@step
def _find_candidates(
    plan: Array, window: int, windows: int, needs: Array, work: Scratch
) -> tuple[int, int, int]:
    """Read the fewest postings that must hold every hit.

    Gives the count of candidates, of clauses that their scores include, and of postings read.
    """
    lead, lead_size = -1, WINDOW + 1
    if plan[MUSTS] or plan[FILTERS]:
        for clause in range(clause_count(plan)):
            start, end = span(plan, clause, window, windows)
            if is_required(plan, clause) and end - start < lead_size:
                lead, lead_size = clause, end - start
    if not plan[MUSTS] and plan[MINIMUM_SHOULD]:
        essential = union_size = only = 0
        while essential < plan[SHOULDS] and needs[essential] <= 0:
            start, end = span(plan, essential, window, windows)
            if end > start:
                only = essential if union_size == 0 else -1
            essential, union_size = essential + 1, union_size + end - start
        if union_size == 0:
            return 0, 0, 0
        if lead < 0 or union_size < lead_size:
            if only >= 0:
                start, end = span(plan, only, window, windows)
                weight = weight_of(plan, only)
                count = _take_one(plan, only, start, end, weight, needs[essential], work)
            else:
                count = _take_union(plan, essential, window, windows, needs[essential], work)
            # The union does not count matching clauses, so a higher minimum probes them again.
            is_counted = plan[MINIMUM_SHOULD] == 1
            _reset(count, is_counted, is_counted, work)
            return count, essential * is_counted, union_size
    start, end = span(plan, lead, window, windows)
    is_first = lead == 0 and plan[MUSTS] > 0
    need = needs[1] if is_first else -np.inf
    count = _take_one(plan, lead, start, end, weight_of(plan, lead) * is_first, need, work)
    _reset(count, 0, True, work)
    return count, signed(is_first), lead_size


@step
def score_window(
    plan: Array, window: int, windows: int, threshold: float, needs: Array, work: Scratch
) -> tuple[int, int]:
    """Leave in `work` every match whose score before the baseline is at least `threshold`.

    Gives their count, and the count of postings read. They stand in no particular order.
    """
    # needs[c] is what the clauses before c must add up to, for the rest to make up the difference.
    scored = plan[MUSTS] + plan[SHOULDS]
    needs[scored] = threshold
    for clause in range(scored - 1, -1, -1):
        most = bound(list_of(plan, clause), weight_of(plan, clause), window)
        needs[clause] = needs[clause + 1] - most

    count, done, read = _find_candidates(plan, window, windows, needs, work)
    for clause in range(done, clause_count(plan)):
        start, end = span(plan, clause, window, windows)
        if count and end > start:
            need = needs[min(clause + 1, scored)]
            count, probed = _probe(plan, clause, start, end, count, need, work)
            read += probed

    kept = 0
    for i in range(count):
        doc, score = work.docs[i], work.scores[i]
        is_hit = (score >= threshold) & (work.should_counts[i] >= plan[MINIMUM_SHOULD])
        if plan[TABLE_SIZE]:
            score += floats_at(plan[TABLE])[ints_at(plan[CLASSES])[doc]]
        work.docs[unsigned(kept)], work.scores[unsigned(kept)] = doc, score
        kept += is_hit
    return kept, read
