"""Count a phrase's matches: intersect its words from the rarest, then compare their positions.

Each word is a row of cells. The rows go from the rarest word to the most common, and the copies
of a repeated word stand together, in the phrase's order.
"""

import numpy as np

from pyrank.kernels.codec import POSITION_BITS
from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.machine import count_ones, ints_at, longs_at, prefetch

# The caller gives the addresses of the postings' arrays and of their bitmap (or 0), their size and
# the word's offset in the phrase. The kernel adds its place in the postings, and the range of
# positions that it has left.
DOCS, STARTS, POSITIONS, BITMAP, SIZE, OFFSET, _PLACE, _AT, _END = range(9)
GIVEN_CELLS = 6
# Candidates are taken in blocks, so that their positions can be fetched from memory side by side.
_BLOCK = 128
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
            counts[min(start >> POSITION_BITS, len(counts) - 1)] += 1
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
        field = longs_at(words[0, POSITIONS])[first] >> POSITION_BITS
        for word in range(len(words)):
            positions, starts = longs_at(words[word, POSITIONS]), longs_at(words[word, STARTS])
            at, stop = starts[words[word, _PLACE]], starts[words[word, _PLACE] + 1]
            while at < stop and positions[at] >> POSITION_BITS < field:
                at += 1
            while at < stop and positions[stop - 1] >> POSITION_BITS > field:
                stop -= 1
            words[word, _AT], words[word, _END] = at, stop
        first = words[0, _END]
        found = _count_sloppy(words, slop)
        counts[min(field, len(counts) - 1)] += found
        total += found
    return total


@step
def _enter_document(words: Array, places: Array, slot: int) -> bool:
    """Tell whether every word has positions there. A term that was given a weight has none."""
    for word in range(len(words)):
        starts, place = longs_at(words[word, STARTS]), places[word, unsigned(slot)]
        at, end = starts[place], starts[place + 1]
        words[word, _PLACE], words[word, _AT], words[word, _END] = place, at, end
        if at == end:
            return False
    return True


@kernel
def ranked_bitmap(docs: Array, doc_count: int) -> Array:
    """For each 32 documents: a bit for each that is listed, under the count listed before them."""
    cells = np.zeros((doc_count >> 5) + 1, np.int64)
    for doc in docs:
        cells[unsigned(doc >> 5)] |= 1 << (doc & 31)
    before = 0
    for at, bits in enumerate(cells):
        cells[at] = before << 32 | bits
        before += count_ones(bits)
    return cells


@step
def _keep_holders(words: Array, word: int, first: int, alive: Array, places: Array) -> int:
    """Move the candidates that hold a word to the front, note their places, and count them."""
    rarest, kept = ints_at(words[0, DOCS]), 0
    address, size, bitmap = words[word, DOCS], words[word, SIZE], words[word, BITMAP]
    place = places[_BLOCK]
    for slot in alive:
        doc = signed(rarest[first + slot])
        if bitmap:
            cell = longs_at(bitmap)[doc >> 5]
            place = (cell >> 32) + count_ones(cell & ((1 << (doc & 31)) - 1))
            holds = cell >> (doc & 31) & 1
        else:
            place = _gallop(address, size, place, doc)
            holds = signed(place < size and ints_at(address)[place] == doc)
        alive[unsigned(kept)], places[unsigned(slot)] = slot, place
        kept += holds
    places[_BLOCK] = place
    return kept


@step
def _count_block(
    words: Array, alive: Array, places: Array, slop: int, docs: Array, counts: Array
) -> int:
    for word in range(len(words)):
        starts = longs_at(words[word, STARTS])
        for slot in alive:
            prefetch(words[word, POSITIONS] + 8 * starts[places[word, unsigned(slot)]])
    found = 0
    for slot in alive:
        if _enter_document(words, places, slot):
            docs[found], row = ints_at(words[0, DOCS])[words[0, _PLACE]], counts[found]
            total = _count_sloppy_by_field(words, slop, row) if slop else _count_exact(words, row)
            found += total > 0
    return found


@kernel
def count_matches(cells: Array, slop: int, columns: int) -> tuple[Array, Array]:
    """Give the documents that hold the phrase, and its count: in all, or in each field."""
    words = np.zeros((len(cells) // GIVEN_CELLS, _END + 1), np.int64)
    for at, cell in enumerate(cells):
        words[at // GIVEN_CELLS, at % GIVEN_CELLS] = cell
    size, found = words[0, SIZE], 0
    docs, counts = np.empty(size, np.int32), np.zeros((size, columns), np.int32)
    # Where each candidate of a block is in each word's postings, and then where that word got to.
    alive, places = np.empty(_BLOCK, np.int64), np.zeros((len(words), _BLOCK + 1), np.int64)
    for first in range(0, size, _BLOCK):
        kept = min(_BLOCK, size - first)
        for slot in range(kept):
            alive[slot], places[0, slot] = slot, first + slot
        for word in range(1, len(words)):
            kept = _keep_holders(words, word, first, alive[:kept], places[word])
        found += _count_block(words, alive[:kept], places, slop, docs[found:], counts[found:])
    return docs[:found], counts[:found]
