"""The one way in which kernels are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from pyrank.kernels import compile_listeners

# numba checks a kernel's types itself, when it compiles.
Array: TypeAlias = np.ndarray[Any, Any]
# Casts. An unsigned index spares a kernel the test for a negative one. `signed(0)` keeps a step
# from being compiled a second time, for the literal 0.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)

F = TypeVar("F", bound=Callable[..., Any])

# numba would keep running a cached kernel after a step in another file had changed. It names the
# cache after the function, so each kernel's name ends in a digest of all the kernels' sources.
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_SOURCES_DIGEST = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:8]


def kernel(function: F) -> F:
    """Compile on first use. Kernels are serial and free the GIL, so threads and forks are safe."""
    function.__qualname__ += f"_{_SOURCES_DIGEST}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Where no folder is writable, as in a read-only install, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(F, compiled)


def step(function: F) -> F:
    """Mark a part of a kernel. It allocates nothing, so it need not count array references."""
    options: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(F, numba.njit(error_model="numpy", forceinline=True, **options)(function))


class _CompileNotice(event.Listener):
    def on_start(self, event: Any) -> None:
        while compile_listeners:
            compile_listeners.pop()()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
