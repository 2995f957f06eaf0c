"""Score one window of documents under a plan, skipping those that cannot be hits.

This is MaxScore (Turtle and Flood, 1995) with the bounds of each window. The last clauses, whose
bounds add up to less than the threshold, cannot make a hit alone. So only the first ones bring
candidates, and the rest are only probed for the candidates that are still in reach.

Scores are always added in the order of the clauses, which is the order that the scorers use too.
The inner loops count with `+= condition`, because a mispredicted `if` is so much slower.
"""

from typing import NamedTuple

import numpy as np

from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.lists import WINDOW
from pyrank.kernels.machine import floats_at, ints_at
from pyrank.kernels.plans import (
    CLASSES,
    FILTERS,
    MINIMUM_SHOULD,
    MUSTS,
    SHOULDS,
    TABLE,
    TABLE_SIZE,
    arrays_of,
    bound,
    clause_count,
    is_required,
    list_of,
    span,
    weight_of,
)

# The costs of dropping hopeless candidates and of a binary search, for each candidate, against
# that of scanning one posting.
_CULL_COST = 1.5
_SEARCH_COST = 16

# A loop may write one entry past those that it keeps.
_ROOM = WINDOW + 1


class Scratch(NamedTuple):
    """Working space. Candidates and their sums are packed together, so that they stay in cache.

    The last two are indexed by a document's offset in the window. `slots` holds a candidate's
    place among the candidates plus one, and 0 for any other document. Each window leaves it clear.
    """

    candidates: Array
    sums: Array
    confirmed_sums: Array
    places: Array
    slots: Array
    clauses_matched: Array


@kernel
def new_scratch(slots: Array) -> Scratch:
    ints, floats = np.empty((3, _ROOM), np.int32), np.empty((2, _ROOM))
    return Scratch(ints[0], floats[0], floats[1], ints[1], slots, ints[2])


@step
def _offset(doc: int) -> int:
    return unsigned(doc & (WINDOW - 1))


@step
def _slot(doc: int, work: Scratch) -> int:
    return unsigned(signed(work.slots[_offset(doc)]) - 1)


@step
def _admit_first(
    plan: Array, clause: int, start: int, end: int, weight: float, need: float, work: Scratch
) -> int:
    """Make candidates of a clause's postings that score at least `need`. Gives their count."""
    docs, codes, scores = arrays_of(plan, clause)
    count = 0
    for at in range(start, end):
        doc, score = docs[at], weight * scores[codes[at]]
        work.candidates[unsigned(count)], work.sums[unsigned(count)] = doc, score
        count += score >= need
    _note_slots(count, work)
    return count


@step
def _note_slots(count: int, work: Scratch) -> None:
    for i in range(count):
        work.slots[_offset(work.candidates[i])] = i + 1


@step
def _admit_more(
    plan: Array, clause: int, start: int, end: int, weight: float, count: int, work: Scratch
) -> int:
    """Make candidates of a further clause's postings too, and add its scores to their sums."""
    docs, codes, scores = arrays_of(plan, clause)
    for i in range(min(end - start, WINDOW - count)):
        work.sums[unsigned(count + i)] = 0.0
    for at in range(start, end):
        doc = docs[at]
        slot = signed(work.slots[_offset(doc)])
        work.candidates[unsigned(count)] = doc
        count -= (slot - 1) >> 63
        slot |= count & ((slot - 1) >> 63)
        work.slots[_offset(doc)] = slot
        work.sums[unsigned(slot - 1)] += weight * scores[codes[at]]
    return count


@step
def _sift(sums: Array, need: float, count: int, work: Scratch) -> int:
    """Keep the candidates whose sum is at least `need`, which NaN never is, and clear `slots`."""
    kept = 0
    for i in range(count):
        doc, score = work.candidates[i], sums[i]
        work.slots[_offset(doc)] = 0
        work.candidates[unsigned(kept)], work.sums[unsigned(kept)] = doc, score
        kept += score >= need
    return kept


@step
def _cull(sums: Array, need: float, count: int, work: Scratch) -> int:
    """As `_sift`, where further clauses follow."""
    kept = _sift(sums, need, count, work)
    _note_slots(kept, work)
    return kept


@step
def _scan(docs: Array, start: int, end: int, work: Scratch) -> int:
    """Note the places of the postings that are candidates, by reading them all."""
    found = 0
    for at in range(start, end):
        work.places[unsigned(found)] = at
        found += work.slots[_offset(docs[at])] != 0
    return found


@step
def _search(docs: Array, start: int, end: int, count: int, work: Scratch) -> int:
    """As `_scan`, by binary searches. They take each step together, so that their waits overlap."""
    for i in range(count):
        work.places[i] = start
    size = end - start
    while size > 1:
        half = size >> 1
        for i in range(count):
            work.places[i] += half & (docs[work.places[i] + half] - work.candidates[i] - 1) >> 63
        size -= half
    found = 0
    for i in range(count):
        place = work.places[i]
        work.places[unsigned(found)] = place
        found += docs[place] == work.candidates[i]
    return found


@step
def _probe(plan: Array, clause: int, start: int, end: int, count: int, work: Scratch) -> int:
    """Apply a clause to the candidates, by its role. Gives the count of those that pass."""
    docs, codes, scores = arrays_of(plan, clause)
    if end - start < _SEARCH_COST * count:
        found = _scan(docs, start, end, work)
    else:
        found = _search(docs, start, end, count, work)
    is_scored = clause < plan[MUSTS] + plan[SHOULDS]
    if is_required(plan, clause):
        weight = weight_of(plan, clause) * is_scored
        for i in range(count):
            work.confirmed_sums[i] = np.nan
        for i in range(found):
            slot = _slot(docs[work.places[i]], work)
            work.confirmed_sums[slot] = work.sums[slot] + weight * scores[codes[work.places[i]]]
        return _cull(work.confirmed_sums, -np.inf, count, work)
    # An excluded document's sum becomes NaN, and so falls short of any need.
    weight = weight_of(plan, clause) if is_scored else np.nan
    for i in range(found):
        place = work.places[i]
        work.sums[_slot(docs[place], work)] += weight * scores[codes[place]]
    for i in range(found if is_scored and _counts_clauses(plan) else 0):
        work.clauses_matched[_offset(docs[work.places[i]])] += 1
    return count


@step
def _counts_clauses(plan: Array) -> bool:
    """Whether a candidate might still lack the least number of should clauses."""
    return bool(plan[MINIMUM_SHOULD] > (not (plan[MUSTS] or plan[FILTERS])))


@step
def _find_candidates(
    plan: Array, window: int, windows: int, needs: Array, work: Scratch
) -> tuple[int, int, int]:
    """Read the fewest postings that must hold every hit.

    Gives the count of candidates, of clauses that their sums include, and of postings read.
    """
    lead, lead_size = -1, WINDOW + 1
    for clause in range(clause_count(plan) if plan[MUSTS] or plan[FILTERS] else 0):
        start, end = span(plan, clause, window, windows)
        if is_required(plan, clause) and end - start < lead_size:
            lead, lead_size = clause, end - start
    essential = union_size = 0
    while plan[MINIMUM_SHOULD] and not plan[MUSTS] and essential < plan[SHOULDS]:
        if needs[essential] > 0:
            break
        start, end = span(plan, essential, window, windows)
        essential, union_size = essential + 1, union_size + end - start

    if lead >= 0 and (essential == 0 or lead_size < union_size):
        start, end = span(plan, lead, window, windows)
        is_first = lead == 0 and plan[MUSTS] > 0
        weight, need = (weight_of(plan, lead), needs[1]) if is_first else (0.0, -np.inf)
        return _admit_first(plan, lead, start, end, weight, need, work), signed(is_first), lead_size

    # The union does not count matching clauses. Where that matters, it only finds the candidates.
    is_summed, count = not _counts_clauses(plan), 0
    for clause in range(essential):
        start, end = span(plan, clause, window, windows)
        weight, need = (weight_of(plan, clause), needs[clause + 1]) if is_summed else (0.0, -np.inf)
        # A document left out now would lose this clause's score if a later one admitted it.
        need = need if clause == essential - 1 else -np.inf
        if count:
            count = _admit_more(plan, clause, start, end, weight, count, work)
        else:
            count = _admit_first(plan, clause, start, end, weight, need, work)
    return count, essential * is_summed, union_size


@step
def score_window(
    plan: Array, window: int, windows: int, threshold: float, needs: Array, work: Scratch
) -> tuple[int, int]:
    """Leave in `candidates` and `sums` each match whose clauses add up to `threshold` or more.

    Gives their count, and the count of postings read. They stand in no particular order.
    """
    # needs[c] is what the clauses before c must add up to, for the rest to make up the difference.
    scored = plan[MUSTS] + plan[SHOULDS]
    needs[scored] = threshold
    for clause in range(scored - 1, -1, -1):
        most = bound(list_of(plan, clause), weight_of(plan, clause), window)
        needs[clause] = needs[clause + 1] - most

    count, done, read = _find_candidates(plan, window, windows, needs, work)
    for i in range(count if _counts_clauses(plan) else 0):
        work.clauses_matched[_offset(work.candidates[i])] = 0
    for clause in range(done, clause_count(plan)):
        start, end = span(plan, clause, window, windows)
        if end - start > _CULL_COST * count or clause == scored:
            count = _cull(work.sums, needs[min(clause, scored)], count, work)
        if count == 0:
            return 0, read
        if end > start:
            read += end - start if end - start < _SEARCH_COST * count else count
            count = _probe(plan, clause, start, end, count, work)
    for i in range(count if _counts_clauses(plan) else 0):
        if work.clauses_matched[_offset(work.candidates[i])] < plan[MINIMUM_SHOULD]:
            work.sums[i] = np.nan
    count = _sift(work.sums, threshold, count, work)
    for i in range(count if plan[TABLE_SIZE] else 0):
        work.sums[i] += floats_at(plan[TABLE])[ints_at(plan[CLASSES])[work.candidates[i]]]
    return count, read
