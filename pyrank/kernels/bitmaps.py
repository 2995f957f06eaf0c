"""A bitmap with ranks, which finds a document in a long list in constant time.

It is one array of eight-byte cells. The first holds a count of cells, which follow with a bit for
each document. Then comes an int32 for each of those: the number of bits set before it.
"""

from typing import NamedTuple

import numpy as np

from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.machine import count_ones, ints_at, longs_at

# A list with fewer than one in this many documents is quick enough to scan.
_ONE_IN_COMMON = 128
# Where the cache is tight, a bitmap must be small beside its list, or it pushes out other lists.
_ONE_IN_VERY_COMMON = 8
_BITMAPS_IN_A_ROOMY_CACHE = 2000


class Bitmap(NamedTuple):
    """Its address holds for as long as its cells live, and is 0 where a list has none."""

    cells: Array | None
    address: int
    nbytes: int


NO_BITMAP = Bitmap(None, 0, 0)


def bitmap_for(docs: Array, max_doc: int, cache_bytes: int) -> Bitmap:
    """Give a bitmap of ascending documents, if they are enough to be worth one."""
    if len(docs) < 32 or len(docs) * _ONE_IN_COMMON <= max_doc:
        return NO_BITMAP
    is_tight = max_doc * 3 // 16 * _BITMAPS_IN_A_ROOMY_CACHE > cache_bytes
    if is_tight and len(docs) * _ONE_IN_VERY_COMMON <= max_doc:
        return NO_BITMAP
    cells, address = _ranked_bitmap(docs, max_doc)
    return Bitmap(cells, address, cells.nbytes)


@kernel
def _ranked_bitmap(docs: Array, max_doc: int) -> tuple[Array, int]:
    size = (max_doc >> 6) + 1
    cells = np.zeros(1 + size + (size + 1) // 2, np.int64)
    cells[0] = size
    bits = last = 0
    for doc in docs:
        bits = bits * (doc >> 6 == last) | 1 << (doc & 63)
        last = doc >> 6
        cells[unsigned(1 + last)] = bits
    ranks, before = ints_at(signed(cells.ctypes.data) + 8 * (1 + size)), 0
    for at in range(size):
        ranks[at] = before
        before += count_ones(cells[unsigned(1 + at)])
    return cells, signed(cells.ctypes.data)


@step
def holds(bitmap: int, doc: int) -> int:
    return signed(longs_at(bitmap + 8)[doc >> 6] >> (doc & 63) & 1)


@step
def place_of(bitmap: int, doc: int) -> int:
    """Count the listed documents before this one."""
    cells = longs_at(bitmap)
    before = ints_at(bitmap + 8 * (1 + cells[0]))[doc >> 6]
    return signed(before + count_ones(cells[1 + (doc >> 6)] & ((1 << (doc & 63)) - 1)))
