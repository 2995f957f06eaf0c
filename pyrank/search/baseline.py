"""The part of a score that belongs to the document, whether or not it matches a clause."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from pyrank.arrays import Floats, Ints


class Baseline(NamedTuple):
    """Gives document `doc` the score `table[classes[doc]]`. A class is usually one length."""

    classes: Ints
    table: Floats

    def at(self, docs: Any) -> Any:
        return self.table.take(self.classes.take(docs))

    def times(self, boost: float) -> "Baseline":
        return Baseline(self.classes, boost * self.table)


def combine_baselines(
    baselines: Iterable[Baseline | None], combine: np.ufunc = np.add
) -> Baseline | None:
    total = None
    for baseline in baselines:
        if baseline is None or total is None:
            total = total or baseline
        elif baseline.classes is total.classes:
            total = Baseline(total.classes, combine(total.table, baseline.table))
        else:
            # Clauses on different fields have different lengths, so each document stands alone.
            docs = np.arange(len(total.classes), dtype=np.int32)
            total = Baseline(docs, combine(total.at(docs), baseline.at(docs)))
    return total
