"""The documents that may still be hits, and three ways of finding them in a list."""

from typing import NamedTuple

import numpy as np

from pyrank.kernels.bitmaps import holds, place_of
from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.lists import WINDOW
from pyrank.kernels.selection import SPARE, select

# The most windows that are searched together.
WIDEST = 8
# The cost of a binary search against that of scanning one posting.
_SEARCH_COST = 16

_STALE, _NOTED = range(2)
SLOT_COUNT = 2 + WIDEST * WINDOW
# A whole list may stand behind the candidates, until those that it repeats are dropped.
_ROOM = 2 * WINDOW + 5 * SPARE


class Scratch(NamedTuple):
    """Working space. Candidates and their sums are packed together, so that they stay in cache.

    `slots` is indexed by a document's offset in the stretch. It holds the places of the first
    `marks[_NOTED]` candidates, counted from above `marks[_STALE]`, so it seldom needs clearing.
    """

    candidates: Array
    sums: Array
    spare_sums: Array
    flags: Array
    chosen: Array
    places: Array
    clauses_matched: Array
    marks: Array
    slots: Array


@kernel
def new_scratch(slots: Array) -> Scratch:
    ints, floats = np.empty((4, _ROOM), np.int32), np.empty((2, _ROOM))
    flags, marks = np.empty(_ROOM, np.uint8), slots[:2]
    return Scratch(
        ints[0], floats[0], floats[1], flags, ints[1], ints[2], ints[3], marks, slots[2:]
    )


@step
def forget_slots(work: Scratch) -> None:
    stale = signed(work.marks[_STALE]) + work.marks[_NOTED]
    for i in range(len(work.slots) if stale >= WINDOW else 0):
        work.slots[i] = 0
    work.marks[_STALE], work.marks[_NOTED] = stale if stale < WINDOW else 0, 0


@step
def cull(need: float, first: int, count: int, work: Scratch) -> int:
    """From `first` on, keep the candidates whose sum is at least `need`, which NaN never is."""
    candidates, sums = work.candidates[first:], work.sums[first:]
    for i in range(count - first):
        work.flags[i] = sums[i] >= need
    kept = select(work.flags, count - first, work.chosen)
    if kept < count - first:
        for i in range(kept):
            chosen = unsigned(work.chosen[i])
            candidates[i], sums[i] = candidates[chosen], sums[chosen]
        if first < work.marks[_NOTED]:
            forget_slots(work)
    return first + kept


@step
def keep_chosen(found: int, work: Scratch) -> None:
    """Keep only the chosen candidates, in the order in which they were chosen."""
    for i in range(found):
        chosen = unsigned(work.chosen[i])
        work.chosen[i], work.spare_sums[i] = work.candidates[chosen], work.sums[chosen]
    for i in range(found):
        work.candidates[i], work.sums[i] = work.chosen[i], work.spare_sums[i]
    forget_slots(work)


@step
def _look_up(bitmap: int, count: int, work: Scratch) -> int:
    for i in range(count):
        work.flags[i] = holds(bitmap, work.candidates[i])
    found = select(work.flags, count, work.chosen)
    for i in range(found):
        work.places[i] = place_of(bitmap, work.candidates[unsigned(work.chosen[i])])
    return found


@step
def _search(docs: Array, start: int, end: int, count: int, work: Scratch) -> int:
    """The binary searches take each step together, so that their waits for memory overlap."""
    for i in range(count):
        work.places[i] = start
    size = end - start
    while size > 1:
        half = size >> 1
        for i in range(count):
            work.places[i] += half & (docs[work.places[i] + half] - work.candidates[i] - 1) >> 63
        size -= half
    for i in range(count):
        work.flags[i] = docs[work.places[i]] == work.candidates[i]
    found = select(work.flags, count, work.chosen)
    for i in range(found):
        work.places[i] = work.places[unsigned(work.chosen[i])]
    return found


@step
def _scan(docs: Array, start: int, end: int, first_doc: int, count: int, work: Scratch) -> int:
    stale = work.marks[_STALE]
    for i in range(work.marks[_NOTED], count):
        work.slots[unsigned(work.candidates[unsigned(i)] - first_doc)] = stale + 1 + i
    work.marks[_NOTED] = count
    for i in range(end - start):
        work.flags[i] = work.slots[unsigned(docs[start + i] - first_doc)] > stale
    found = select(work.flags, end - start, work.places)
    for i in range(found):
        place = start + work.places[i]
        work.places[i] = place
        work.chosen[i] = work.slots[unsigned(docs[place] - first_doc)] - stale - 1
    return found


@step
def find_in_list(
    docs: Array, bitmap: int, start: int, end: int, first_doc: int, count: int, work: Scratch
) -> tuple[int, int]:
    """Leave in `chosen` the candidates that a list holds, and in `places` where it holds them.

    Gives their count, and the count of postings read.
    """
    if bitmap and end - start > count:
        return _look_up(bitmap, count, work), count
    if end - start > min(_SEARCH_COST * count, 2 * WINDOW):
        return _search(docs, start, end, count, work), count
    return _scan(docs, start, end, first_doc, count, work), end - start
