"""How many threads a `threads` argument stands for."""

import os

from pyrank.errors import InputError


def thread_count(threads: int | None) -> int:
    """None means one for each core."""
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1, not {threads!r}")
    return threads or os.cpu_count() or 1
