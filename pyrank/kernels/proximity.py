"""Count a phrase's matches in one document, from its words' positions.

Each word is a row of cells. The rows go from the rarest word to the most common, and the copies
of a repeated word stand together, in the phrase's order. The word's positions in the document are
those from `firsts[word]` up to `lasts[word]`.
"""

from pyrank.kernels.codec import POSITION_BITS
from pyrank.kernels.jit import Array, step, unsigned
from pyrank.kernels.machine import longs_at

# The caller gives the addresses of the postings' arrays and of their bitmap (or 0), their size and
# the word's offset in the phrase. The kernel adds how many postings it has passed, and the range
# of positions that it has left.
DOCS, STARTS, POSITIONS, BITMAP, SIZE, OFFSET, PASSED, _AT, _END = range(9)
GIVEN_CELLS, CELLS = 6, 9
_FAR = 1 << 62


@step
def last_up_to(items: Array, low: int, high: int, target: int) -> int:
    """Give the last place before `high` whose item is at most `target`, or else `low`."""
    size = high - low
    while size > 1:
        half = size >> 1
        low += half & (items[low + half] - target - 1) >> 63
        size -= half
    return low


@step
def count_exact(words: Array, firsts: Array, lasts: Array, counts: Array) -> int:
    total = 0
    for at in range(firsts[0], lasts[0]):
        start, is_match = longs_at(words[0, POSITIONS])[at] - words[0, OFFSET], True
        for word in range(1, len(words)):
            positions, wanted = longs_at(words[word, POSITIONS]), start + words[word, OFFSET]
            first, last = firsts[unsigned(word)], lasts[unsigned(word)]
            is_match = (
                first < last and positions[last_up_to(positions, first, last, wanted)] == wanted
            )
            if not is_match:
                break
        if is_match:
            counts[unsigned(min(start >> POSITION_BITS, len(counts) - 1))] += 1
            total += 1
    return total


@step
def _start(words: Array, word: int) -> int:
    """Give where the phrase would start, going by one word's current position."""
    return int(longs_at(words[word, POSITIONS])[words[word, _AT]] - words[word, OFFSET])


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
def _count_in_field(words: Array, slop: int) -> int:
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
def count_sloppy(words: Array, firsts: Array, lasts: Array, slop: int, counts: Array) -> int:
    total, first = 0, firsts[0]
    while first < lasts[0]:
        field = longs_at(words[0, POSITIONS])[first] >> POSITION_BITS
        for word in range(len(words)):
            positions, at, stop = longs_at(words[word, POSITIONS]), firsts[word], lasts[word]
            while at < stop and positions[at] >> POSITION_BITS < field:
                at += 1
            while at < stop and positions[stop - 1] >> POSITION_BITS > field:
                stop -= 1
            words[word, _AT], words[word, _END] = at, stop
        first = words[0, _END]
        found = _count_in_field(words, slop)
        counts[min(field, len(counts) - 1)] += found
        total += found
    return total
