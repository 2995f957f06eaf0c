"""Read a plan: a Boolean query over scored lists, laid out in eight-byte cells.

After the header come a list's address and a weight for each clause, in the order must, should,
filter, must not. A document's baseline, if there is one, is `table[classes[doc]]`. A bag is a
plan of should clauses that are still as they were typed: in any order, and perhaps repeated.
"""

from typing import NamedTuple

from pyrank.kernels.jit import Array, signed, step, unsigned
from pyrank.kernels.lists import BITMAP, CODES, DOCS, LOWEST, MAXIMA, SCORES, window_count
from pyrank.kernels.machine import floats_at, ints_at, longs_at

MUSTS, SHOULDS, FILTERS, MUST_NOTS, MINIMUM_SHOULD, CLASSES, TABLE, TABLE_SIZE, IS_BAG = range(9)
HEADER = 9


class Stretch(NamedTuple):
    """The windows from `first` up to `last`, in an index of `max_doc` documents."""

    first: int
    last: int
    max_doc: int


@step
def clause_count(plan: Array) -> int:
    return signed(plan[MUSTS] + plan[SHOULDS] + plan[FILTERS] + plan[MUST_NOTS])


@step
def is_required(plan: Array, clause: int) -> bool:
    first_filter = plan[MUSTS] + plan[SHOULDS]
    return bool(clause < plan[MUSTS] or first_filter <= clause < first_filter + plan[FILTERS])


@step
def list_of(plan: Array, clause: int) -> int:
    return signed(plan[unsigned(HEADER + 2 * clause)])


@step
def weight_of(plan: Array, clause: int) -> float:
    return float(floats_at(signed(plan.ctypes.data))[HEADER + 2 * clause + 1])


@step
def arrays_of(plan: Array, clause: int) -> tuple[Array, Array, Array]:
    cells = longs_at(list_of(plan, clause))
    return ints_at(cells[DOCS]), ints_at(cells[CODES]), floats_at(cells[SCORES])


@step
def bitmap_of(plan: Array, clause: int) -> int:
    return signed(longs_at(list_of(plan, clause))[BITMAP])


@step
def span(plan: Array, clause: int, stretch: Stretch) -> tuple[int, int]:
    """Give where a clause's postings in a stretch start and end."""
    starts = longs_at(list_of(plan, clause) + 8 * (MAXIMA + window_count(stretch.max_doc)))
    return starts[stretch.first], starts[stretch.last]


@step
def bound(summary_address: int, weight: float, first: int, last: int) -> float:
    """Give the most that a clause can add to a score in some windows."""
    summary = floats_at(summary_address)
    best = summary[MAXIMA + first]
    for window in range(first + 1, last):
        best = max(best, summary[MAXIMA + window])
    return float(max(weight * best, weight * summary[LOWEST], 0.0))


@step
def order_bag(plan: Array, max_doc: int) -> None:
    """Put a bag's clauses shortest first, and make one of those that share a list."""
    everything = Stretch(0, window_count(max_doc), max_doc)
    weights, count = floats_at(signed(plan.ctypes.data)), 0
    for clause in range(plan[SHOULDS]):
        address, weight = list_of(plan, clause), weight_of(plan, clause)
        size, place, is_repeat = span(plan, clause, everything)[1], 0, False
        for other in range(count):
            place += span(plan, other, everything)[1] <= size
            if list_of(plan, other) == address:
                weights[HEADER + 2 * other + 1] += weight
                is_repeat = True
        if not is_repeat:
            for cell in range(HEADER + 2 * count - 1, HEADER + 2 * place - 1, -1):
                plan[unsigned(cell + 2)] = plan[unsigned(cell)]
            plan[HEADER + 2 * place], weights[HEADER + 2 * place + 1] = address, weight
            count += 1
    plan[SHOULDS] = count
