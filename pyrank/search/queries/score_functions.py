"""Ready-made functions for `FunctionScoreQuery`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from pyrank.arrays import Floats
from pyrank.errors import InputError
from pyrank.search.queries.checks import check_finite, check_share
from pyrank.search.queries.range import SECONDS_IN_A_DAY, number_of


@dataclass(frozen=True)
class QualityFactor:
    """A document's value to a power. One that lacks the value gets the factor `missing`."""

    name: str
    power: float = 1.0
    missing: float = 1.0

    def __post_init__(self) -> None:
        check_finite("power", self.power)
        check_finite("missing", self.missing)

    def __call__(self, values: Mapping[str, Floats]) -> Floats:
        quality = values[self.name]
        return np.where(np.isnan(quality), self.missing, quality**self.power)


@dataclass(frozen=True)
class RecencyDecay:
    """Falls from 1 at `now` towards `floor`, by half in each `half_life` (a timedelta, or days).

    A later date gets 1, and a document with no date gets `missing`.
    """

    name: str
    half_life: timedelta | float
    now: Any = field(default_factory=lambda: datetime.now(UTC))
    floor: float = 0.0
    missing: float = 1.0

    def __post_init__(self) -> None:
        if not isinstance(self.half_life, timedelta):
            check_finite("half_life", self.half_life)
        if self._half_life_seconds <= 0:
            raise InputError(f"half_life must be above 0, not {self.half_life}")
        number_of(self.now)
        check_share("floor", self.floor)
        check_finite("missing", self.missing)

    @property
    def _half_life_seconds(self) -> float:
        if isinstance(self.half_life, timedelta):
            return self.half_life.total_seconds()
        return self.half_life * SECONDS_IN_A_DAY

    def __call__(self, values: Mapping[str, Floats]) -> Floats:
        age = np.maximum(number_of(self.now) - values[self.name], 0)
        decay = np.exp2(-age / self._half_life_seconds)
        return np.where(np.isnan(age), self.missing, self.floor + (1 - self.floor) * decay)
