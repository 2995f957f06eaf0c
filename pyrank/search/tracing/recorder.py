"""Record the calls that scorers make, as a debugger would: nothing is wrapped or patched.

`sys.settrace` acts on one thread, so others that share the searcher are never recorded.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from pyrank.index import NO_MORE_DOCS, DocCursor
from pyrank.search.query import Query
from pyrank.search.scorer import Scorer
from pyrank.search.tracing.record import Call, TracedScorer
from pyrank.search.weight import Weight

_SCORER_METHODS = ("next_doc", "advance", "score")
_WATCHED: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(_SCORER_METHODS, (Scorer, DocCursor)),
    "scorer": (Weight,),
    "rewrite": (Query,),
}

Listener = Callable[[FrameType, str, Any], Any]


class Recorder:
    def __init__(self, most_calls: float) -> None:
        self.rewrites: dict[int, tuple[Query, Query]] = {}
        self.scorers: dict[str, TracedScorer] = {}
        self._most_calls = most_calls
        self._calls: list[Call] = []
        self._left_out = 0
        self._open: list[tuple[Any, Call]] = []
        self._methods: dict[CodeType, str] = {}
        self._base: int | None = None
        # By `id()`. Each entry holds its object, so that no other can take the id.
        self._known: dict[int, tuple[Any, TracedScorer]] = {}
        self._docs: dict[int, Any] = {}
        self._names: Counter[str] = Counter()

    @contextmanager
    def watching(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(before)

    def enter_segment(self, base: int) -> None:
        self._base = base
        self._known, self._docs, self._names = {}, {}, Counter()

    def take_calls(self) -> tuple[list[Call], int]:
        """Give the calls since the last time, and the count of those that were not kept."""
        taken = self._calls, self._left_out
        self._calls, self._left_out = [], 0
        return taken

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Listener | None:
        code = frame.f_code
        method = self._methods.get(code)
        if method is None:
            method = self._methods[code] = _method_of(frame)
        if not method or not isinstance(owner := _argument(frame, 0), _WATCHED[method]):
            return None
        frame.f_trace_lines = False
        if method == "rewrite":
            return self._on_rewritten
        if self._base is None:
            return None
        if method == "scorer":
            return self._on_scorer_made
        return self._on_scorer_call(owner, method, frame)

    def _on_scorer_call(self, owner: Any, method: str, frame: FrameType) -> Listener | None:
        if self._open:
            caller, outer = self._open[-1]
            if caller is not owner:
                outer.scorer.is_leaf = False
            elif outer.method == method:
                return None  # An override calling `super()` is one call.
        target = _argument(frame, 1) if method == "advance" else None
        call = Call(self._traced(owner), method, target, len(self._open))
        self._open.append((owner, call))
        if call.depth == 0 or len(self._calls) < self._most_calls:
            self._calls.append(call)
        else:
            self._left_out += 1
        return self._on_scorer_return

    def _on_scorer_return(self, frame: FrameType, event: str, result: Any) -> None:
        if event != "return":
            return
        owner, call = self._open.pop()
        if call.method == "score":
            call.result = float("nan") if result is None else float(result)
            return
        call.result = result
        if result not in (None, -1, NO_MORE_DOCS, self._docs.get(id(owner))):
            self._docs[id(owner)] = result
            call.scorer.stops += 1

    def _on_scorer_made(self, frame: FrameType, event: str, scorer: Any) -> None:
        if event == "return" and scorer is not None:
            label = getattr(_argument(frame, 0), "label", None)
            self._traced(scorer, f"[{label!r}]" if isinstance(label, str) else "")

    def _on_rewritten(self, frame: FrameType, event: str, simpler: Any) -> None:
        query = _argument(frame, 0)
        if event == "return" and isinstance(simpler, Query) and simpler != query:
            self.rewrites[id(query)] = query, simpler

    def _traced(self, scorer: Any, label: str = "") -> TracedScorer:
        if id(scorer) not in self._known:
            name = type(scorer).__name__ + label
            self._names[name] += 1
            name += f"#{self._names[name]}" * (self._names[name] > 1)
            traced = self.scorers.setdefault(name, TracedScorer(name))
            if isinstance(scorer, DocCursor):
                traced.postings.append((self._base or 0, scorer.docs))
            self._known[id(scorer)] = scorer, traced
        return self._known[id(scorer)][1]


def _argument(frame: FrameType, place: int) -> Any:
    code = frame.f_code
    return frame.f_locals.get(code.co_varnames[place]) if place < code.co_argcount else None


def _method_of(frame: FrameType) -> str:
    """Which watched method a frame runs, if any. A class may bind one as `next_doc = _step`."""
    code, owner = frame.f_code, _argument(frame, 0)
    if code.co_name in _WATCHED:
        return code.co_name
    bound = [
        method
        for method in _SCORER_METHODS
        if getattr(getattr(type(owner), method, None), "__code__", None) is code
    ]
    return bound[0] if len(bound) == 1 else ""
