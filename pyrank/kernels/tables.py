"""Group a term's postings by their counts and lengths.

A term has few distinct (tf, length) pairs, however many documents hold it. So a formula is
evaluated once for each pair, and a posting needs only a code that says which pair is its own.
"""

import numpy as np

from pyrank.kernels.jit import Array, kernel, signed, step, unsigned

# The rows of a table. Its columns are the groups. The count in each field follows these.
TF, LENGTH, DOC_COUNT, EXAMPLE_DOC, FIELD_TF = range(5)

_MIX = -0x61C8864680B583EB  # the golden ratio, in 64 bits


@step
def _number_keys(keys: Array, codes: Array, table: Array) -> int:
    """Number the distinct keys through a hash table. Gives how many, or -1 if it grew crowded."""
    mask, count = len(table) - 1, 0
    for i, key in enumerate(keys):
        row = unsigned((key ^ key >> 23) * _MIX >> 32 & mask)
        while table[row, 0] != key:
            if table[row, 0] < 0:
                if 2 * count > mask:
                    return -1
                table[row, 0], table[row, 1] = key, count
                count += 1
            else:
                row = unsigned((signed(row) + 1) & mask)
        codes[unsigned(i)] = table[row, 1]
    return count


@kernel
def refine(codes: Array, column: Array) -> int:
    """Split the groups that `codes` stand for by a further column. Gives the count of groups."""
    keys = np.empty(len(codes), np.int64)
    for i in range(len(codes)):
        keys[i] = signed(codes[i]) << 32 | column[i]
    size = 16
    while size < min(4 * len(keys), 4096):
        size *= 2
    count = -1
    while count < 0:
        count = _number_keys(keys, codes, np.full((size, 2), -1, np.int64))
        size *= 4
    return count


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
    fields, groups = counts.shape[1], 0
    for field in range(fields):
        groups = refine(codes, counts[:, field])
    sizes, examples = np.zeros(groups, np.int32), np.empty(groups, np.int32)
    for i in range(len(codes)):
        sizes[unsigned(codes[i])] += 1
        examples[unsigned(codes[i])] = i
    table, total = np.empty((FIELD_TF + fields, groups)), 0
    for group, example in enumerate(examples):
        tf = 0
        for field in range(fields):
            table[FIELD_TF + field, group] = counts[example, field]
            tf += counts[example, field]
        table[TF, group], table[LENGTH, group] = tf, lengths[docs[example]]
        table[DOC_COUNT, group], table[EXAMPLE_DOC, group] = sizes[group], docs[example]
        total += tf * sizes[group]
    return codes, table, total
