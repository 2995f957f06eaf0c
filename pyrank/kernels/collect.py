"""Run plans over all the windows, and collect the best documents or all of them."""

import numpy as np

from pyrank.kernels.candidates import WIDEST, Scratch, new_scratch
from pyrank.kernels.jit import Array, kernel, signed, step, unsigned
from pyrank.kernels.lists import (
    HIGHEST,
    KTH,
    KTH_CELLS,
    LARGEST_SCORE,
    LOWEST,
    WINDOW,
    window_count,
)
from pyrank.kernels.machine import bits_float, float_bits, floats_at, trailing_zeros
from pyrank.kernels.plans import (
    FILTERS,
    HEADER,
    IS_BAG,
    MINIMUM_SHOULD,
    MUST_NOTS,
    MUSTS,
    SHOULDS,
    TABLE,
    TABLE_SIZE,
    Stretch,
    bound,
    clause_count,
    is_required,
    list_of,
    order_bag,
    span,
    weight_of,
)
from pyrank.kernels.windows import FEW, TOO_WIDE, score_stretch

# Hits are counted into buckets by score, which gives a rising threshold with no heap to keep.
_BUCKETS = 512


@step
def _key(doc: int, score: float) -> int:
    """Pack a hit into an integer, so that sorting gives the best float32 score first."""
    bits = signed(float_bits(np.float32(score) + np.float32(0)))
    return signed(~(bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | doc)


@kernel
def pack_keys(docs: Array, scores: Array) -> Array:
    keys = np.empty(len(docs), np.int64)
    for i in range(len(docs)):
        keys[i] = _key(docs[i], scores[i])
    return keys


@kernel
def unpack_scores(keys: Array) -> Array:
    scores = np.empty(len(keys), np.float32)
    for i, key in enumerate(keys):
        bits = ~(key >> 32)
        scores[i] = bits_float(np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF)))
    return scores


@step
def _bound_windows(plan: Array, max_doc: int, bounds: Array) -> None:
    """Give each window the most that its clauses can add up to, or NaN if it has no match."""
    windows = len(bounds)
    for window in range(windows):
        bounds[window] = 0.0
    for clause in range(plan[MUSTS] + plan[SHOULDS]):
        summary, weight = list_of(plan, clause), weight_of(plan, clause)
        for window in range(windows):
            bounds[window] += bound(summary, weight, window, window + 1)
    for clause in range(clause_count(plan)):
        if is_required(plan, clause):
            for window in range(windows):
                start, end = span(plan, clause, Stretch(window, window + 1, max_doc))
                bounds[window] = bounds[window] if end > start else np.nan


@step
def _baseline_range(plan: Array) -> tuple[float, float]:
    table = floats_at(plan[TABLE])
    low = high = table[0] if plan[TABLE_SIZE] else 0.0
    for i in range(plan[TABLE_SIZE]):
        low, high = min(low, table[i]), max(high, table[i])
    return low, high


@step
def _first_threshold(plan: Array, k: int) -> tuple[float, float]:
    """Give a sum of clauses that the k-th best hit must reach, and the largest size of a sum.

    Where one clause is enough for a match, its k best documents are all hits, and the other
    clauses can take away no more than their lowest scores.
    """
    rank = 0
    while rank < KTH_CELLS and 1 << rank < k:
        rank += 1
    is_union = not (plan[MUSTS] or plan[FILTERS] or plan[MUST_NOTS] or plan[MINIMUM_SHOULD] > 1)
    lowest = best_kth = size = 0.0
    for clause in range(plan[MUSTS] + plan[SHOULDS]):
        summary, weight = floats_at(list_of(plan, clause)), weight_of(plan, clause)
        ends = weight * summary[LOWEST], weight * summary[HIGHEST]
        loss = min(ends[0], ends[1], 0.0)
        lowest, size = lowest + loss, size + max(abs(ends[0]), abs(ends[1]))
        if is_union and weight > 0 and rank < KTH_CELLS:
            best_kth = max(best_kth, weight * summary[KTH + rank] - loss)
    return lowest + best_kth, size


@step
def _below(score: float, size: float) -> float:
    """Lower a threshold by more than rounding can move a score, so that no tie is lost."""
    return min(score, LARGEST_SCORE) - 2.5e-7 * abs(score) - 1e-10 * size - 1e-44


@step
def _count_in_buckets(
    count: int, floor: float, width: float, buckets: Array, bucket: int, work: Scratch
) -> int:
    """Count the candidates into buckets by score. Gives how many fall above one bucket."""
    per_width, above = 1 / width, 0
    for i in range(count):
        work.places[i] = min(max((work.sums[i] - floor) * per_width, 0.0), _BUCKETS)
    for i in range(count):
        buckets[unsigned(work.places[i])] += 1
        above += work.places[i] > bucket
    return above


@kernel
def _grown(items: Array, used: int) -> Array:
    larger = np.empty(2 * len(items) + WINDOW, items.dtype)
    for i in range(used):
        larger[i] = items[i]
    return larger


@kernel
def best_keys(
    cells: bytes, plan_count: int, k: int, max_doc: int, slots: Array
) -> tuple[Array, Array, int]:
    """Run plans that lie end to end. For each, collect its k best hits and all that tie with them.

    Gives the hits' keys, unsorted and with a few extra, where each plan's keys end, and the count
    of postings read.
    """
    plans, windows = np.frombuffer(cells, np.int64).copy(), window_count(max_doc)
    work, needs = new_scratch(slots), np.empty(len(plans) // 2)
    bounds, buckets = np.empty(windows), np.empty(_BUCKETS + 1, np.int32)
    keys, ends = np.empty(4096, np.int64), np.empty(plan_count, np.int64)
    used = all_read = signed(0)
    for number in range(plan_count):
        plan, first = plans, used
        plans = plans[HEADER + 2 * clause_count(plan) :]
        if plan[IS_BAG]:
            order_bag(plan, max_doc)
        _bound_windows(plan, max_doc, bounds)
        base_low, base_high = _baseline_range(plan)
        floor, size = _first_threshold(plan, k)
        floor, size = floor + base_low, size + abs(base_low) + abs(base_high)
        ceiling = floor
        for most in bounds:
            ceiling = most + base_high if most + base_high > ceiling else ceiling
        width = max((ceiling - floor) / _BUCKETS, 1e-300)
        buckets[:] = 0
        threshold, bucket, above = _below(floor, size), signed(0), 0

        # Where matches are thin, several windows are searched at once, so that more loads overlap.
        window, reach = 0, WIDEST
        while window < windows:
            if not bounds[window] + base_high >= threshold:
                window += 1
                continue
            stretch = Stretch(window, min(window + reach, windows), max_doc)
            count, read = score_stretch(plan, stretch, threshold - base_high, needs, work)
            if count == TOO_WIDE:
                reach //= 2
                continue
            window, reach = stretch.last, min(2 * reach, WIDEST) if read < 2 * FEW else reach
            all_read += read
            if used + count > len(keys):
                keys = _grown(keys, used)
            for i in range(count):
                keys[unsigned(used + i)] = _key(work.candidates[i], work.sums[i])
            used += count
            above += _count_in_buckets(count, floor, width, buckets, bucket, work)
            while above >= k:
                bucket += 1
                above -= buckets[bucket]
                threshold = _below(floor + bucket * width, size)

        last, used, worst = used, first, _key(0x7FFFFFFF, threshold)
        for i in range(first, last):
            keys[unsigned(used)] = keys[unsigned(i)]
            used += keys[unsigned(i)] <= worst
        ends[number] = used
    return keys[:used].copy(), ends, all_read


@kernel
def all_matches(cells: bytes, max_doc: int, slots: Array) -> tuple[Array, Array]:
    """Give every match of a plan, in ascending order, with its score."""
    plan, windows = np.frombuffer(cells, np.int64).copy(), window_count(max_doc)
    work, needs, bounds = new_scratch(slots), np.empty(len(plan) // 2), np.empty(windows)
    _bound_windows(plan, max_doc, bounds)
    docs, scores = np.empty(4096, np.int32), np.empty(4096)
    present, by_doc = np.zeros(WINDOW // 64, np.int64), np.empty(WINDOW)
    used = signed(0)
    for window in range(windows):
        if np.isnan(bounds[window]):
            continue
        count, _ = score_stretch(plan, Stretch(window, window + 1, max_doc), -np.inf, needs, work)
        if used + count > len(docs):
            docs, scores = _grown(docs, used), _grown(scores, used)
        for i in range(count):
            offset = work.candidates[i] & (WINDOW - 1)
            present[offset >> 6] |= 1 << (offset & 63)
            by_doc[offset] = work.sums[i]
        for word, bits in enumerate(present):
            present[word] = 0
            while bits:
                offset = word << 6 | trailing_zeros(bits)
                docs[used], scores[used] = window * WINDOW + offset, by_doc[offset]
                used, bits = used + 1, bits & (bits - 1)
    return docs[:used], scores[:used]
