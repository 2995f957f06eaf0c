"""Group a term's postings by their counts and lengths.

A term has few distinct (tf, length) pairs, however many documents hold it. So a formula is
evaluated once for each pair, and a posting needs only a code that says which pair is its own.
"""

import numpy as np

from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.machine import MIX

# The rows of a table. Its columns are the groups. The count in each field follows these.
TF, LENGTH, DOC_COUNT, EXAMPLE_DOC, FIELD_TF = range(5)

# What is noted of each group while grouping.
_KEY, _SIZE, _FIRST = range(3)


@step
def _slot_of(key: int, slots: Array, groups: Array) -> int:
    """Give the slot of a hash table that holds the key's group, or else a free one."""
    slot = key * MIX >> 36 & (len(slots) - 1)
    while slots[unsigned(slot)] >= 0 and groups[unsigned(slots[unsigned(slot)]), _KEY] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return unsigned(slot)


@step
def _assign(
    codes: Array, column: Array, start: int, slots: Array, groups: Array, count: int
) -> tuple[int, int]:
    """Go on grouping until the hash table is crowded. Gives how far it got, and how many groups."""
    for group in range(count):
        slots[_slot_of(groups[group, _KEY], slots, groups)] = group
    for i in range(start, len(codes)):
        key = signed(column[unsigned(i)]) << 31 | codes[unsigned(i)]
        slot = _slot_of(key, slots, groups)
        if slots[slot] < 0:
            if count == len(groups):
                return i, count
            groups[count, _KEY], groups[count, _SIZE], groups[count, _FIRST] = key, 0, i
            slots[slot] = count
            count += 1
        codes[unsigned(i)] = slots[slot]
        groups[unsigned(slots[slot]), _SIZE] += 1
    return len(codes), count


@kernel
def refine(codes: Array, column: Array) -> Array:
    """Split the groups that `codes` stand for by a further column. Gives the new groups."""
    room = 4
    while room < min(len(codes), 2048):
        room *= 2
    groups, done, count = np.empty((room, 3), np.int64), 0, 0
    while True:
        slots = np.full(4 * len(groups), -1, np.int32)
        done, count = _assign(codes, column, signed(done), slots, groups, signed(count))
        if done == len(codes):
            return groups[:count]
        full, groups = groups, np.empty((4 * count, 3), np.int64)
        for cell in range(full.size):
            groups.flat[cell] = full.flat[cell]


@kernel
def tabulate(
    docs: Array, counts: Array, classes: Array, lengths: Array
) -> tuple[Array, Array, int]:
    """Group postings that agree in every count, and in the class of their document.

    Gives each posting's code, the table of groups, and the sum of all the counts.
    """
    codes = np.empty(len(docs), np.int32)
    for i in range(len(docs)):
        codes[i] = classes[unsigned(docs[i])]
    fields = counts.shape[1]
    groups = refine(codes, counts[:, 0])
    for field in range(1, fields):
        groups = refine(codes, counts[:, field])
    table, total = np.empty((FIELD_TF + fields, len(groups)), np.int32), 0
    for group in range(len(groups)):
        first, size, tf = groups[group, _FIRST], groups[group, _SIZE], 0
        for field in range(fields):
            table[FIELD_TF + field, group] = counts[first, field]
            tf += counts[first, field]
        table[TF, group], table[LENGTH, group] = tf, lengths[docs[first]]
        table[DOC_COUNT, group], table[EXAMPLE_DOC, group] = size, docs[first]
        total += tf * size
    return codes, table, total


@kernel
def in_field(table: Array, row: int, lengths: Array) -> tuple[Array, Array, Array]:
    """Give the groups that have the term in one field, with their tf and length there."""
    size = table.shape[1]
    groups, tf, length, count = np.empty(size, np.int64), np.empty(size), np.empty(size), 0
    for group in range(size):
        groups[count], tf[count] = group, table[row, group]
        length[count] = lengths[unsigned(table[EXAMPLE_DOC, group])]
        count += table[row, group] > 0
    return groups[:count], tf[:count], length[:count]
