"""Read a term's postings from several segments at once.

`sources` has a row of cells for each segment, which tells all about it. `keys` is some terms in
UTF-8, each followed by `SEPARATOR`.
"""

import numpy as np

from pyrank.kernels.codec import CONTROL, GAP, POSITION_BITS, take_record, take_varint
from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.machine import bytes_at, ints_at, unsigned_ints_at
from pyrank.kernels.strings import SEPARATOR, search
from pyrank.kernels.tables import tabulate

# The cells of a source: the addresses of arrays, with 0 for an empty one, and then three numbers.
# Field f is read into column `ROWS[f]`, unless that is negative. Documents are numbered from BASE.
TERMS, TERM_STARTS, OFFSETS, CONTROLS, GAPS, ROWS, DELETED, POSITION_OFFSETS, POSITIONS = range(9)
TERM_COUNT, FIELD_BITS, BASE = range(9, 12)
SOURCE_CELLS = 12


@step
def _find_term(keys: Array, start: int, sources: Array, terms: Array) -> tuple[int, int]:
    """Note a term's number in each segment. Gives its count of records, and where it ends."""
    end, records = start, 0
    while keys[end] != SEPARATOR:
        end += 1
    for segment, source in enumerate(sources):
        words, starts = bytes_at(source[TERMS]), unsigned_ints_at(source[TERM_STARTS])
        terms[segment] = search(words, starts, keys[start:end], signed(0), source[TERM_COUNT])
        first, last, _ = _records_of(source, terms[segment])
        records += last - first
    return records, end + 1


@step
def _records_of(source: Array, term: int) -> tuple[int, int, int]:
    """Give where a term's control bytes start and end, and where its gaps start."""
    if term < 0:
        return 0, 0, 0
    offsets = unsigned_ints_at(source[OFFSETS] + 8 * term)
    return signed(offsets[CONTROL]), signed(offsets[2 + CONTROL]), signed(offsets[GAP])


@step
def _add_counts(
    source: Array, term: int, docs: Array, counts: Array, columns: int, size: int
) -> int:
    controls, gaps, rows = bytes_at(source[CONTROLS]), source[GAPS], ints_at(source[ROWS])
    deleted, field_bits, base = source[DELETED], source[FIELD_BITS], source[BASE]
    first, last, gap_at = _records_of(source, term)
    slot, place, previous = 0, size - 1, -1
    for record in range(first, last):
        gap, tf, gap_at = take_record(signed(controls[record]), gaps, gap_at)
        slot += gap
        doc, row = slot >> field_bits, rows[slot & ((1 << field_bits) - 1)]
        if row < 0 or (deleted and bytes_at(deleted)[doc]):
            continue
        place += doc != previous
        docs[unsigned(place)], previous = base + doc, doc
        counts[place * columns + row] += tf
    return place + 1


@kernel
def read_postings(
    keys: bytes, start: int, sources: Array, columns: int
) -> tuple[Array, Array, int]:
    """Give the live documents and the counts of the term at `start`, and the next key's start."""
    terms = np.empty(len(sources), np.int64)
    room, next_start = _find_term(np.frombuffer(keys, np.uint8), start, sources, terms)
    docs, counts, size = np.empty(room, np.int32), np.zeros((room, columns), np.int32), 0
    cells = ints_at(signed(counts.ctypes.data))
    for segment, source in enumerate(sources):
        size = _add_counts(source, terms[segment], docs, cells, columns, signed(size))
    return docs[:size], counts[:size], next_start


@kernel
def read_coded(
    keys: bytes, sources: Array, columns: int, classes: Array, lengths: Array
) -> list[tuple[Array, Array, Array, int]]:
    """`read_postings` and `tabulate` each term. Most are so rare that a call costs more."""
    coded, start = [], signed(0)
    while start < len(keys):
        docs, counts, start = read_postings(keys, start, sources, columns)
        coded.append((docs, *tabulate(docs, counts, classes, lengths)))
    return coded


@step
def _add_positions(
    source: Array, term: int, docs: Array, starts: Array, found: Array, size: int
) -> tuple[int, int]:
    controls, gaps, rows = bytes_at(source[CONTROLS]), source[GAPS], ints_at(source[ROWS])
    deleted, field_bits, base = source[DELETED], source[FIELD_BITS], source[BASE]
    positions = bytes_at(source[POSITIONS])
    first, last, gap_at = _records_of(source, term)
    position_at = signed(unsigned_ints_at(source[POSITION_OFFSETS])[max(term, 0)])
    slot, total, count, previous = 0, 0, starts[size], -1
    for record in range(first, last):
        gap, tf, gap_at = take_record(signed(controls[record]), gaps, gap_at)
        slot += gap
        doc, row = slot >> field_bits, rows[slot & ((1 << field_bits) - 1)]
        is_wanted = row >= 0 and not (deleted and bytes_at(deleted)[doc])
        position = (signed(row) << POSITION_BITS) - 1
        for _ in range(tf):
            distance, position_at = take_varint(positions, position_at)
            if not distance:
                break
            position += distance
            found[unsigned(count)] = position
            count += is_wanted
        if is_wanted:
            size += doc != previous
            docs[unsigned(size - 1)], starts[unsigned(size)] = base + doc, count
            total, previous = total + tf, doc
    return size, total


@kernel
def read_positions(keys: bytes, sources: Array) -> tuple[Array, Array, Array, int]:
    """Give a term's live documents, where each one's positions start, the positions, and its count.

    A position has its field's column in its upper half.
    """
    terms, position_room = np.empty(len(sources), np.int64), 0
    room, _ = _find_term(np.frombuffer(keys, np.uint8), signed(0), sources, terms)
    for segment, term in enumerate(terms):
        offsets = unsigned_ints_at(sources[segment, POSITION_OFFSETS])
        position_room += signed(offsets[term + 1]) - signed(offsets[term]) if term >= 0 else 0
    docs, starts = np.empty(room, np.int32), np.empty(room + 1, np.int64)
    found = np.empty(position_room, np.int64)
    starts[0] = size = total_freq = 0
    for segment, source in enumerate(sources):
        size, total = _add_positions(source, terms[segment], docs, starts, found, signed(size))
        total_freq += total
    return docs[:size], starts[: size + 1], found[: starts[size]], total_freq
