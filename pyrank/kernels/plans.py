"""Read a plan: a Boolean query over scored lists, laid out in eight-byte cells.

After the header come a list's address and a weight for each clause, in the order must, should,
filter, must not. A document's baseline, if there is one, is `table[classes[doc]]`.
"""

from pyrank.kernels.jit import Array, signed, step, unsigned
from pyrank.kernels.lists import CODES, DOCS, LOWEST, MAXIMA, SCORES
from pyrank.kernels.machine import floats_at, ints_at, longs_at

MUSTS, SHOULDS, FILTERS, MUST_NOTS, MINIMUM_SHOULD, CLASSES, TABLE, TABLE_SIZE = range(8)
HEADER = 8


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
def span(plan: Array, clause: int, window: int, windows: int) -> tuple[int, int]:
    """Give where a clause's postings in a window start and end."""
    cells = longs_at(list_of(plan, clause))
    return cells[MAXIMA + windows + window], cells[MAXIMA + windows + window + 1]


@step
def bound(summary_address: int, weight: float, window: int) -> float:
    """Give the most that a clause can add to a score in a window."""
    summary = floats_at(summary_address)
    return float(max(weight * summary[MAXIMA + window], weight * summary[LOWEST], 0.0))
