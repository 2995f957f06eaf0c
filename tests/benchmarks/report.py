"""What the benchmarks share: running pyrank as a command, and printing Markdown tables."""

import os
import subprocess
import sys

from peers import best_rate

PYRANK = [sys.executable, "-m", "pyrank"]


def table(*headings):
    print(f"\n| {' | '.join(headings)} |\n|---|{'--:|' * (len(headings) - 1)}")


def row(label, *cells):
    shown = (f"{cell:,.0f}" if cell >= 100 else f"{cell:.2f}" for cell in cells)
    print(f"| {label} | {' | '.join(shown)} |", flush=True)


def seconds_of(command, passes, **variables):
    """Time a whole process at its best, with Python free to cache its byte code."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    settings = {"check": True, "capture_output": True, "env": environment | variables}
    return 1 / best_rate(1, lambda: subprocess.run(command, **settings), passes)


def megabytes(folder):
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6
