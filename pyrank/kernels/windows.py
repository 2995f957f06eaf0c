"""Score a stretch of windows under a plan, skipping the documents that cannot be hits.

This is MaxScore (Turtle and Flood, 1995) with the bounds of the stretch. The last clauses, whose
bounds add up to less than the threshold, cannot make a hit alone. So only the first ones bring
candidates, and the rest are only probed for the candidates that are still in reach.

Scores are always added in the order of the clauses, which is the order that the scorers use too.
"""

import numpy as np

from pyrank.kernels.candidates import Scratch, cull, find_in_list, forget_slots, keep_chosen
from pyrank.kernels.jit import Array, signed, step, unsigned
from pyrank.kernels.lists import WINDOW
from pyrank.kernels.machine import floats_at, ints_at, longs_at
from pyrank.kernels.plans import (
    CLASSES,
    FILTERS,
    MINIMUM_SHOULD,
    MUSTS,
    SHOULDS,
    TABLE,
    TABLE_SIZE,
    Stretch,
    arrays_of,
    bitmap_of,
    bound,
    clause_count,
    is_required,
    list_of,
    span,
    weight_of,
)
from pyrank.kernels.selection import select

# Several windows are searched together only if they bring no more candidates than this.
FEW = 3000
TOO_WIDE = -1
# Where more than one in this many documents is a candidate, it is quicker to give each one a sum.
_ONE_IN_CROWDED = 10
_BITS_OF_MINUS_ZERO = -(1 << 63)


@step
def _admit(
    plan: Array,
    clause: int,
    stretch: Stretch,
    weight: float,
    need: float,
    count: int,
    work: Scratch,
) -> int:
    """Make candidates of a clause's postings that score at least `need`, or add to their sums."""
    (docs, codes, scores), (start, end) = arrays_of(plan, clause), span(plan, clause, stretch)
    new_docs, new_sums = work.candidates[count:], work.sums[count:]
    for i in range(end - start):
        new_docs[i] = docs[start + i]
    for i in range(end - start):
        new_sums[i] = weight * scores[codes[start + i]]
    found, bitmap = 0, bitmap_of(plan, clause)
    if count and end > start:
        found, _ = find_in_list(docs, bitmap, start, end, stretch.first * WINDOW, count, work)
    for i in range(found):
        place = unsigned(work.places[i] - start)
        work.sums[unsigned(work.chosen[i])] += new_sums[place]
        new_sums[place] = np.nan
    total = count + end - start
    return cull(need, count, total, work) if found or need > 0 else total


@step
def _add_up_crowded(
    plan: Array, stretch: Stretch, size: int, most: int, needs: Array, work: Scratch
) -> tuple[int, int, int]:
    """As `_find_candidates`, by adding up all the first clauses that have at most `most` postings.

    Each of the window's `size` documents has a total, which is -0.0 until it matches: no sum
    with a plain 0.0 among its parts is that.
    """
    first_doc, totals = stretch.first * WINDOW, work.spare_sums
    for i in range(size):
        totals[i] = -0.0
    done = read = signed(0)
    while done < plan[SHOULDS]:
        start, end = span(plan, done, stretch)
        if end - start > most:
            break
        (docs, codes, scores), weight = arrays_of(plan, done), weight_of(plan, done)
        for at in range(start, end):
            totals[unsigned(docs[at] - first_doc)] += weight * scores[codes[at]] + 0.0
        done, read = done + 1, read + end - start
    need = needs[done]
    for i in range(size):
        work.flags[i] = totals[i] >= need
    for i in range(size if need <= 0 else 0):
        work.flags[i] &= longs_at(signed(totals.ctypes.data))[i] != _BITS_OF_MINUS_ZERO
    count = select(work.flags, size, work.chosen)
    for i in range(count):
        own = work.chosen[i]
        work.candidates[i], work.sums[i] = first_doc + own, totals[unsigned(own)]
    return count, done, read


@step
def _probe(
    plan: Array, clause: int, stretch: Stretch, count: int, work: Scratch
) -> tuple[int, int]:
    """Apply a clause to the candidates, by its role. Counts those left, and the postings read."""
    (docs, codes, scores), (start, end) = arrays_of(plan, clause), span(plan, clause, stretch)
    bitmap, first_doc = bitmap_of(plan, clause), stretch.first * WINDOW
    found, read = find_in_list(docs, bitmap, start, end, first_doc, count, work)
    is_scored = clause < plan[MUSTS] + plan[SHOULDS]
    if is_required(plan, clause):
        keep_chosen(found, work)
        weight = weight_of(plan, clause)
        for i in range(found if is_scored else 0):
            work.sums[i] += weight * scores[codes[work.places[i]]]
        return found, read
    # An excluded document's sum becomes NaN, and so falls short of any need.
    weight = weight_of(plan, clause) if is_scored else np.nan
    for i in range(found):
        work.spare_sums[i] = weight * scores[codes[work.places[i]]]
    for i in range(found):
        work.sums[unsigned(work.chosen[i])] += work.spare_sums[i]
    for i in range(found if is_scored and _counts_clauses(plan) else 0):
        work.clauses_matched[docs[work.places[i]] - first_doc] += 1
    return count, read


@step
def _counts_clauses(plan: Array) -> bool:
    """Whether a candidate might still lack the least number of should clauses."""
    return bool(plan[MINIMUM_SHOULD] > (not (plan[MUSTS] or plan[FILTERS])))


@step
def _leading_clauses(plan: Array, stretch: Stretch, needs: Array) -> tuple[int, int, int]:
    """Give the range of clauses with the fewest postings that hold every hit, and their count."""
    first, last, fewest = 0, 0, stretch.max_doc + 1
    for clause in range(clause_count(plan) if plan[MUSTS] or plan[FILTERS] else 0):
        start, end = span(plan, clause, stretch)
        if is_required(plan, clause) and end - start < fewest:
            first, last, fewest = clause, clause + 1, end - start
    essential = in_union = signed(0)
    while plan[MINIMUM_SHOULD] and not plan[MUSTS] and essential < plan[SHOULDS]:
        if needs[essential] > 0:
            break
        start, end = span(plan, essential, stretch)
        essential, in_union = essential + 1, in_union + end - start
    if last and (essential == 0 or fewest < in_union):
        return first, last, fewest
    return 0, essential, in_union


@step
def _find_candidates(
    plan: Array, stretch: Stretch, needs: Array, work: Scratch
) -> tuple[int, int, int]:
    """Gives the count of candidates, of clauses that their sums include, and of postings read."""
    first, last, postings = _leading_clauses(plan, stretch, needs)
    is_wide, size = stretch.last > stretch.first + 1, stretch.max_doc - stretch.first * WINDOW
    if is_wide and (postings > FEW or _counts_clauses(plan)):
        return TOO_WIDE, 0, 0
    # A union does not count matching clauses. Where that matters, it only finds the candidates.
    is_union = first < plan[SHOULDS] and not plan[MUSTS] and not _counts_clauses(plan)
    is_summed = first == 0 and (is_union or plan[MUSTS] > 0)
    forget_slots(work)
    if is_union and last > 1 and not is_wide:
        start, end = span(plan, last - 1, stretch)
        if _ONE_IN_CROWDED * (postings - (end - start)) > min(size, WINDOW):
            return _add_up_crowded(plan, stretch, min(size, WINDOW), postings, needs, work)
    count = signed(0)
    for clause in range(first, last):
        # A document left out now would lose this clause's score if a later one admitted it.
        need = needs[last] if is_summed and clause == last - 1 else -np.inf
        weight = weight_of(plan, clause) * is_summed
        count = _admit(plan, clause, stretch, weight, need, count, work)
    return count, last * is_summed, postings


@step
def score_stretch(
    plan: Array, stretch: Stretch, threshold: float, needs: Array, work: Scratch
) -> tuple[int, int]:
    """Leave in `candidates` and `sums` each match whose clauses add up to `threshold` or more.

    Gives their count or `TOO_WIDE`, and the count of postings read. They are in no set order.
    """
    # needs[c] is what the clauses before c must add up to, for the rest to make up the difference.
    scored, first_doc = plan[MUSTS] + plan[SHOULDS], stretch.first * WINDOW
    needs[scored] = threshold
    for clause in range(scored - 1, -1, -1):
        most = bound(list_of(plan, clause), weight_of(plan, clause), stretch.first, stretch.last)
        needs[clause] = needs[clause + 1] - most

    count, done, read = _find_candidates(plan, stretch, needs, work)
    for i in range(count if _counts_clauses(plan) else 0):
        work.clauses_matched[work.candidates[i] - first_doc] = 0
    for clause in range(done, clause_count(plan)):
        start, end = span(plan, clause, stretch)
        if count > 0 and (clause == scored or (done < clause < scored and end - start > count)):
            count = cull(needs[clause], signed(0), count, work)
        if count > 0 and end > start:
            count, probed = _probe(plan, clause, stretch, count, work)
            read += probed
    if count <= 0:
        return count, read
    for i in range(count if _counts_clauses(plan) else 0):
        if work.clauses_matched[work.candidates[i] - first_doc] < plan[MINIMUM_SHOULD]:
            work.sums[i] = np.nan
    count = cull(threshold, signed(0), count, work)
    for i in range(count if plan[TABLE_SIZE] else 0):
        work.sums[i] += floats_at(plan[TABLE])[ints_at(plan[CLASSES])[work.candidates[i]]]
    return count, read
