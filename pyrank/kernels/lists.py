"""Summarise a scored list, so that a search can bound and skip it without reading it.

A scored list is ascending `docs`, and for each a code into `scores`. Its summary is one array of
eight-byte cells. It holds the addresses of the list's arrays, so a search that is told the
summary's address can reach any number of lists in one call.
"""

import numpy as np

from pyrank.kernels.jit import Array, kernel, signed, step, unsigned

# Bounds are kept for each window of documents. A wider one has fewer overheads and looser bounds;
# at this width a candidate's number in it still fits 16 bits.
WINDOW_BITS = 15
WINDOW = 1 << WINDOW_BITS

# The cells of a summary. Cell KTH + j holds a score that at least 2**j documents reach. After
# those come the best score in each window, and then the place where each window starts.
DOCS, CODES, SCORES, BITMAP, LOWEST, HIGHEST, KTH = range(7)
KTH_CELLS = 16
MAXIMA = KTH + KTH_CELLS

LARGEST_SCORE = float(np.finfo(np.float32).max)
_BUCKETS = 128


@step
def window_count(max_doc: int) -> int:
    return (max_doc + WINDOW - 1) >> WINDOW_BITS


@step
def _note_kth_scores(summary: Array, scores: Array, doc_counts: Array, buckets: Array) -> None:
    """Sort the scores roughly, into buckets, and count down from the best."""
    lowest, width = summary[LOWEST], (summary[HIGHEST] - summary[LOWEST]) / (_BUCKETS - 1)
    per_width = 1 / width if width > 1e-300 else 0.0
    for code, score in enumerate(scores):
        buckets[unsigned((score - lowest) * per_width)] += doc_counts[code]
    reached, j = 0.0, 0
    for bucket in range(_BUCKETS - 1, -1, -1):
        reached += buckets[bucket]
        while j < KTH_CELLS and reached >= 1 << j:
            summary[KTH + j] = lowest + bucket * width
            j += 1
    for rest in range(j, KTH_CELLS):
        summary[KTH + rest] = -np.inf


@kernel
def summarise(
    docs: Array, codes: Array, scores: Array, doc_counts: Array, max_doc: int, bitmap: int
) -> tuple[Array, int]:
    """Give the summary and its address, which is 0 if a score does not fit a float32."""
    windows = window_count(max_doc)
    summary = np.zeros(MAXIMA + 2 * windows + 1)
    cells = summary.view(np.int64)
    cells[DOCS], cells[CODES] = docs.ctypes.data, codes.ctypes.data
    cells[SCORES], cells[BITMAP] = scores.ctypes.data, bitmap
    lowest = highest = scores[0] if len(scores) else 0.0
    for score in scores:
        if not abs(score) <= LARGEST_SCORE:
            return summary, 0
        lowest, highest = min(lowest, score), max(highest, score)
    summary[LOWEST], summary[HIGHEST] = lowest, highest
    _note_kth_scores(summary, scores, doc_counts, np.zeros(_BUCKETS))

    at = 0
    for window in range(windows):
        first, best, end = at, lowest, (window + 1) << WINDOW_BITS
        while at < len(docs) and docs[unsigned(at)] < end:
            best = max(best, scores[unsigned(codes[unsigned(at)])])
            at += 1
        summary[MAXIMA + window] = best if at > first else 0.0
        cells[MAXIMA + windows + window + 1] = at
    return summary, signed(summary.ctypes.data)


@kernel
def addresses(first: Array, second: Array, third: Array) -> tuple[int, int, int]:
    """As `.ctypes.data`, which takes several microseconds in Python."""
    return signed(first.ctypes.data), signed(second.ctypes.data), signed(third.ctypes.data)
