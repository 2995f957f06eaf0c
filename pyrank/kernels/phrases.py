"""Find a phrase: intersect its words from the rarest, then count by their positions."""

import numpy as np

from pyrank.kernels.candidates import WIDEST, Scratch, find_in_list, forget_slots, new_scratch
from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.lists import WINDOW
from pyrank.kernels.machine import ints_at, longs_at, prefetch
from pyrank.kernels.proximity import (
    BITMAP,
    CELLS,
    DOCS,
    GIVEN_CELLS,
    PASSED,
    POSITIONS,
    SIZE,
    STARTS,
    count_exact,
    count_sloppy,
    last_up_to,
)

# Candidates are taken in blocks, so that their positions can be fetched from memory side by side.
_BLOCK = 512


@step
def _first_from(docs: Array, low: int, high: int, target: int) -> int:
    place = last_up_to(docs, low, high, target - 1)
    return int(place + (place < high and docs[place] < target))


@step
def _intersect_block(words: Array, places: Array, work: Scratch) -> int:
    """Make candidates of the rarest word's next documents, and keep those that hold every word.

    Gives their count, and leaves in a row of `places` where each one is in each word's postings.
    """
    rarest, first = ints_at(words[0, DOCS]), words[0, PASSED]
    first_doc, last = signed(rarest[first]), min(first + _BLOCK, words[0, SIZE])
    words[0, PASSED] = last = _first_from(rarest, first, last, first_doc + WIDEST * WINDOW)
    count, end_doc = last - first, rarest[last - 1] + 1
    for i in range(count):
        work.candidates[i], places[0, i] = rarest[first + i], first + i
    for word in range(1, len(words)):
        docs, bitmap = ints_at(words[word, DOCS]), words[word, BITMAP]
        # A bitmap needs no range, and `find_in_list` always prefers it to one this long.
        start, end = 0, _BLOCK + 1
        if not bitmap:
            start = _first_from(docs, words[word, PASSED], words[word, SIZE], first_doc)
            words[word, PASSED] = end = _first_from(docs, start, words[word, SIZE], end_doc)
        if count == 0 or start == end:
            return 0
        forget_slots(work)
        count, _ = find_in_list(docs, bitmap, start, end, first_doc, count, work)
        for i in range(count):
            work.candidates[i] = work.candidates[unsigned(work.chosen[i])]
            places[word, i] = work.places[i]
        for earlier in range(word):
            for i in range(count):
                places[earlier, i] = places[earlier, unsigned(work.chosen[i])]
    return signed(count)


@step
def _locate_positions(words: Array, count: int, firsts: Array, lasts: Array) -> None:
    """Turn the places in `firsts` into ranges of positions, and start fetching those."""
    for word in range(len(words)):
        starts, positions = longs_at(words[word, STARTS]), words[word, POSITIONS]
        for i in range(count):
            first, last = starts[firsts[word, i]], starts[firsts[word, i] + 1]
            firsts[word, i], lasts[word, i] = first, last
            prefetch(positions + 8 * first)


@step
def _count_block(
    words: Array,
    firsts: Array,
    lasts: Array,
    slop: int,
    candidates: Array,
    docs: Array,
    counts: Array,
) -> int:
    found = 0
    for i, doc in enumerate(candidates):
        row, ranges = counts[unsigned(found)], (firsts[:, i], lasts[:, i])
        docs[unsigned(found)] = doc
        if count_sloppy(words, *ranges, slop, row) if slop else count_exact(words, *ranges, row):
            found += 1
    return found


@kernel
def count_matches(cells: bytes, slop: int, columns: int, slots: Array) -> tuple[Array, Array]:
    """Give the documents that hold the phrase, and its count: in all, or in each field."""
    given = np.frombuffer(cells, np.int64)
    words = np.zeros((len(given) // GIVEN_CELLS, CELLS), np.int64)
    for at, cell in enumerate(given):
        words[at // GIVEN_CELLS, at % GIVEN_CELLS] = cell
    size, found, work = words[0, SIZE], 0, new_scratch(slots)
    docs, counts = np.empty(size, np.int32), np.zeros((size, columns), np.int32)
    ranges = np.empty((2, len(words), min(size, _BLOCK)), np.int64)
    firsts, lasts = ranges[0], ranges[1]
    while words[0, PASSED] < size:
        count = _intersect_block(words, firsts, work)
        _locate_positions(words, count, firsts, lasts)
        candidates = work.candidates[:count]
        found += _count_block(words, firsts, lasts, slop, candidates, docs[found:], counts[found:])
    return docs[:found], counts[:found]
