"""Checks on the arguments that several kinds of query share."""

from numbers import Integral, Real
from typing import Any

from pyrank.errors import InputError
from pyrank.kernels.lists import LARGEST_SCORE


def check_string(name: str, value: Any) -> None:
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {value!r}")


def check_count(name: str, value: Any) -> None:
    if not isinstance(value, int | Integral) or value < 0:
        raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")


def check_finite(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not -LARGEST_SCORE <= value <= LARGEST_SCORE:  # type: ignore[operator]
        raise InputError(f"{name} must be a finite number that fits a float32, not {value!r}")


def check_share(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}")
