"""Count a phrase's matches: intersect its words from the rarest, then compare their positions.

Each word is a row of cells. The rows go from the rarest word to the most common, and the copies
of a repeated word stand together, in the phrase's order.
"""

import numpy as np

from pyrank.kernels.jit import Array, kernel, step
from pyrank.kernels.machine import ints_at, longs_at

# The caller gives the addresses of the postings' arrays, their size and the word's offset in the
# phrase. The kernel adds its place in the postings, and the range of positions that it has left.
DOCS, STARTS, POSITIONS, SIZE, OFFSET, _PLACE, _AT, _END = range(8)
GIVEN_CELLS = 5
_FIELD_SHIFT = 32
_FAR = 1 << 62


@step
def _gallop(address: int, size: int, low: int, target: int) -> int:
    """Give the first place from `low` on whose document is `target` or later."""
    docs, stride = ints_at(address), 1
    while low + stride < size and docs[low + stride] < target:
        low += stride
        stride *= 4
    span = min(stride, size - low)
    while span > 1:
        half = span >> 1
        low += half * (docs[low + half] < target)
        span -= half
    return int(low + (low < size and docs[low] < target))


@step
def _start(words: Array, word: int) -> int:
    """Give where the phrase would start, going by one word's current position."""
    return int(longs_at(words[word, POSITIONS])[words[word, _AT]] - words[word, OFFSET])


@step
def _count_exact(words: Array, counts: Array) -> int:
    total = 0
    while words[0, _AT] < words[0, _END]:
        start = _start(words, 0)
        for word in range(1, len(words)):
            while _start(words, word) < start:
                words[word, _AT] += 1
                if words[word, _AT] == words[word, _END]:
                    return total
            if _start(words, word) > start:
                break
        else:
            counts[min(start >> _FIELD_SHIFT, len(counts) - 1)] += 1
            total += 1
        words[0, _AT] += 1
    return total


@step
def _part_copies(words: Array, word: int) -> int:
    """Push the later copies of a word on, so that no two share a position.

    Gives the latest start among them, or `_FAR` if one has run out of positions.
    """
    latest = -_FAR
    while words[word, _AT] < words[word, _END]:
        latest, word = max(latest, _start(words, word)), word + 1
        is_copy = word < len(words) and words[word, DOCS] == words[word - 1, DOCS]
        if not is_copy or words[word, _AT] > words[word - 1, _AT]:
            return latest
        words[word, _AT] = words[word - 1, _AT] + 1
    return _FAR


@step
def _count_sloppy(words: Array, slop: int) -> int:
    """As Lucene does: narrow a window by moving its earliest word, until that passes the next."""
    latest, total = -_FAR, 0
    for word in range(len(words)):
        latest = max(latest, _part_copies(words, word))
    while latest < _FAR:
        lead, first, second = 0, _start(words, 0), _FAR
        for word in range(1, len(words)):
            start = _start(words, word)
            second = min(second, max(start, first))
            if start < first or (start == first and words[word, OFFSET] < words[lead, OFFSET]):
                lead, first = word, start
        width = _FAR
        while latest < _FAR and _start(words, lead) <= second:
            width = min(width, latest - _start(words, lead))
            words[lead, _AT] += 1
            latest = max(latest, _part_copies(words, lead))
        total += width <= slop
    return total


@step
def _count_sloppy_by_field(words: Array, slop: int, counts: Array) -> int:
    total = 0
    first, last = words[0, _AT], words[0, _END]
    while first < last:
        field = longs_at(words[0, POSITIONS])[first] >> _FIELD_SHIFT
        for word in range(len(words)):
            positions, starts = longs_at(words[word, POSITIONS]), longs_at(words[word, STARTS])
            at, stop = starts[words[word, _PLACE]], starts[words[word, _PLACE] + 1]
            while at < stop and positions[at] >> _FIELD_SHIFT < field:
                at += 1
            while at < stop and positions[stop - 1] >> _FIELD_SHIFT > field:
                stop -= 1
            words[word, _AT], words[word, _END] = at, stop
        first = words[0, _END]
        found = _count_sloppy(words, slop)
        counts[min(field, len(counts) - 1)] += found
        total += found
    return total


@step
def _count_in_document(words: Array, slop: int, counts: Array) -> int:
    for word in range(len(words)):
        starts, place = longs_at(words[word, STARTS]), words[word, _PLACE]
        words[word, _AT], words[word, _END] = starts[place], starts[place + 1]
        if starts[place] == starts[place + 1]:
            return 0
    return _count_sloppy_by_field(words, slop, counts) if slop else _count_exact(words, counts)


@kernel
def count_matches(cells: Array, slop: int, columns: int) -> tuple[Array, Array]:
    """Give the documents that hold the phrase, and its count: in all, or in each field."""
    words = np.zeros((len(cells) // GIVEN_CELLS, _END + 1), np.int64)
    for at, cell in enumerate(cells):
        words[at // GIVEN_CELLS, at % GIVEN_CELLS] = cell
    size, rarest = words[0, SIZE], ints_at(words[0, DOCS])
    docs, counts = np.empty(size, np.int32), np.zeros((size, columns), np.int32)
    found = lead = 0
    while lead < size:
        doc = rarest[lead]
        for word in range(1, len(words)):
            place = _gallop(words[word, DOCS], words[word, SIZE], words[word, _PLACE], doc)
            if place == words[word, SIZE]:
                lead = size
                break
            words[word, _PLACE], other = place, ints_at(words[word, DOCS])[place]
            if other > doc:
                lead = _gallop(words[0, DOCS], size, lead + 1, other)
                break
        else:
            words[0, _PLACE], docs[found] = lead, doc
            found += _count_in_document(words, slop, counts[found]) > 0
            lead += 1
    return docs[:found], counts[:found]
