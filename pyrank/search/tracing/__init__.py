"""Watch a search as it runs, for teaching and for debugging one's own queries."""

from pyrank.search.tracing.record import Trace
from pyrank.search.tracing.walk import trace

__all__ = ["Trace", "trace"]
