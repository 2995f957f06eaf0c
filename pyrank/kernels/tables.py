"""Group a term's postings by their counts and lengths.

A term has few distinct (tf, length) pairs, however many documents hold it. So a formula is
evaluated once for each pair, and a posting needs only a code that says which pair is its own.
"""

import numpy as np

from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.machine import MIX

# The rows of a table. Its columns are the groups. The count in each field follows these.
TF, LENGTH, DOC_COUNT, EXAMPLE_DOC, FIELD_TF = range(5)


_FREE = (1 << 31) - 1


@step
def _group_of(key: int, slots: Array, keys: Array, count: int) -> int:
    """Give a key's group, through a hash table. A new key gets the group `count`."""
    slot = (key * MIX >> 32 & 0xFFFFFFFF) * len(slots) >> 32
    # A free slot leads to this entry, so there is no branch on whether the key is new.
    keys[unsigned(count)] = key
    group = min(signed(slots[unsigned(slot)]), count)
    while keys[unsigned(group)] != key:
        slot = (slot + 1) & (len(slots) - 1)
        group = min(signed(slots[unsigned(slot)]), count)
    slots[unsigned(slot)] = group
    return group


@step
def _assign(
    codes: Array, column: Array, start: int, slots: Array, keys: Array, firsts: Array, count: int
) -> tuple[int, int]:
    """Go on grouping until the hash table is crowded. Gives how far it got, and how many groups."""
    for group in range(count):
        _group_of(keys[group], slots, keys, group)
    for i in range(start, len(codes)):
        if 4 * count > len(slots):
            return i, count
        key = signed(column[unsigned(i)]) << 31 | codes[unsigned(i)]
        firsts[unsigned(count)] = i
        codes[unsigned(i)] = group = _group_of(key, slots, keys, count)
        count += group == count
    return len(codes), count


@kernel
def refine(codes: Array, column: Array) -> Array:
    """Split the groups that `codes` stand for by a further column. Gives each new one's first."""
    keys, firsts = np.empty(len(codes), np.int64), np.empty(len(codes), np.int32)
    room, done, count = 16, 0, 0
    while room < 4 * min(len(codes), 1024):
        room *= 2
    while done < len(codes):
        slots = np.full(room, _FREE, np.int32)
        done, count = _assign(codes, column, signed(done), slots, keys, firsts, signed(count))
        room *= 4
    return firsts[:count]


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
    firsts = refine(codes, counts[:, 0])
    for field in range(1, fields):
        firsts = refine(codes, counts[:, field])
    table, total = np.zeros((FIELD_TF + fields, len(firsts)), np.int32), 0
    for code in codes:
        table[DOC_COUNT, unsigned(code)] += 1
    for group, first in enumerate(firsts):
        table[EXAMPLE_DOC, group] = docs[unsigned(first)]
        table[LENGTH, group] = lengths[unsigned(docs[unsigned(first)])]
    for field in range(fields):
        for group, first in enumerate(firsts):
            table[FIELD_TF + field, group] = tf = counts[unsigned(first), field]
            table[TF, group] += tf
            total += signed(tf) * table[DOC_COUNT, group]
    return codes, table, total


@kernel
def in_field(table: Array, row: int, lengths: Array) -> tuple[Array, Array, Array]:
    """Give the groups that have the term in one field, with their tf and length there."""
    size = table.shape[1]
    groups, count = np.empty(size, np.int64), 0
    for group in range(size):
        groups[unsigned(count)] = group
        count += table[row, group] > 0
    tf, length = np.empty(count), np.empty(count)
    for i in range(count):
        group = unsigned(groups[i])
        tf[i], length[i] = table[row, group], lengths[unsigned(table[EXAMPLE_DOC, group])]
    return groups[:count], tf, length
