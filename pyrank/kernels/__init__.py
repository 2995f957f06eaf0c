"""Loops compiled by numba: arrays in, arrays out, nothing imported from the rest of pyrank."""

from collections.abc import Callable

compile_listeners: list[Callable[[], None]] = []


def on_first_compile(listener: Callable[[], None]) -> None:
    """Call `listener` once, if this process has to compile a kernel."""
    compile_listeners.append(listener)
