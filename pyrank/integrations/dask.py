"""Spread indexing, batch search, `compare` and `tune` over a Dask cluster."""

import io
import logging
import pickle
import site
import sys
import sysconfig
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from types import FunctionType, ModuleType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from typing_extensions import override

from pyrank.errors import InputError, PyrankError, missing_extra
from pyrank.index import Index, IndexReader

try:
    import cloudpickle
    from distributed import Client, KilledWorker
except ImportError as error:
    raise missing_extra("Running on a cluster", "dask") from error

__all__ = ["connect"]

T = TypeVar("T")

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
# cloudpickle keeps one list, for the whole process, of the modules that it sends by value.
_pickling = threading.RLock()


@contextmanager
def connect(scheduler: str | Client, *, timeout: float = 10) -> Iterator[Executor]:
    """Give an executor on the cluster at an address, or on a client's, which is left open."""
    with ExitStack() as stack:
        if isinstance(scheduler, Client):
            client = scheduler
        elif isinstance(scheduler, str) and scheduler.strip():
            try:
                client = stack.enter_context(
                    Client(scheduler.strip(), timeout=timeout, set_as_default=False)
                )
            except (OSError, ValueError) as error:
                raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
        else:
            raise InputError(f"expected a scheduler's address or a Client, not {scheduler!r}")
        if not client.nthreads():
            logging.getLogger("pyrank").warning("the cluster has no workers; waiting for one")
        executor = _ClusterExecutor(client)
        stack.callback(executor.shutdown, wait=False)
        yield executor


class _ClusterExecutor(Executor):
    """Dask's executor, but users' modules travel with a job, and an index in memory only once."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._inner = client.get_executor(pure=False)
        self._sent: WeakKeyDictionary[IndexReader, Any] = WeakKeyDictionary()
        self.nthreads = client.nthreads

    @override
    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        indexes: list[Index] = []
        job = _dumps((function, args, kwargs), indexes)
        with warnings.catch_warnings():
            # Dask advises `scatter`, but scattered data is lost with the worker that holds it.
            warnings.filterwarnings("ignore", "Sending large graph")
            future: Future[T] = self._inner.submit(_run_job, job, *map(self._send, indexes))
        return _with_clear_errors(future)

    def _send(self, index: Index) -> Any:
        reader = index.reader()
        if reader not in self._sent:
            self._sent[reader] = self._client.submit(bytes, _dumps(index, None), pure=False)
        return self._sent[reader]

    @override
    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._inner.shutdown(wait and not cancel_futures)
        self._sent.clear()


def _with_clear_errors(inner: Future[T]) -> Future[T]:
    outer: Future[T] = Future()

    def pass_on(done: Future[T]) -> None:
        with suppress(InvalidStateError):  # The caller has cancelled the job.
            if done.cancelled():
                outer.set_exception(PyrankError("the cluster dropped a job; is its scheduler up?"))
            elif isinstance(done.exception(), KilledWorker):
                cause = "a job killed every worker that ran it; they may have too little memory"
                outer.set_exception(PyrankError(cause))
            elif done.exception():
                outer.set_exception(done.exception())
            else:
                outer.set_result(done.result())

    outer.add_done_callback(lambda _: inner.cancel())
    inner.add_done_callback(pass_on)
    return outer


def _dumps(value: Any, indexes: list[Index] | None) -> bytes:
    """Pickle a value. Any index in memory is put in `indexes` instead, if that is given."""
    stream = io.BytesIO()
    with _pickling, ExitStack() as undo:

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def persistent_id(self, item: Any) -> int | None:
                if indexes is None or not isinstance(item, Index) or item.path:
                    return None
                indexes.append(item)
                return len(indexes) - 1

            def reducer_override(self, item: Any) -> Any:
                module = _users_module(item)
                if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    undo.callback(cloudpickle.unregister_pickle_by_value, module)
                return super().reducer_override(item)

        Pickler(stream).dump(value)
    return stream.getvalue()


def _users_module(item: Any) -> ModuleType | None:
    """Give the module of a class or function if it is not installed, so that a worker lacks it."""
    if not isinstance(item, type | FunctionType | ModuleType):
        return None
    name = item.__name__ if isinstance(item, ModuleType) else item.__module__
    module = sys.modules.get(name)
    file = getattr(module, "__file__", None) or ""
    is_users = file.endswith(".py") and not file.startswith(_INSTALLED)
    return module if is_users and name.partition(".")[0] != "pyrank" else None


def _run_job(job: bytes, *indexes: bytes) -> Any:
    class Unpickler(pickle.Unpickler):
        @override
        def persistent_load(self, number: Any) -> Index:
            return _load_index(indexes[number])

    function, args, kwargs = Unpickler(io.BytesIO(job)).load()
    return function(*args, **kwargs)


@lru_cache(maxsize=2)
def _load_index(pickled: bytes) -> Index:
    """Jobs on one worker share an index, and so the postings that it has decoded."""
    index: Index = pickle.loads(pickled)
    return index
