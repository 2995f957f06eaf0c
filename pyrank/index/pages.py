"""Cut documents into pages, which the builder can add a column at a time."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import chain
from operator import itemgetter
from typing import Any

from pyrank.formats.reader import Page
from pyrank.index.strings import StringTable

# Fewer documents than this are quicker to add one by one.
_FEWEST = 16
_PAGES_AHEAD = 3


def page_of(documents: list[Any]) -> Page:
    """Give some documents their columns, if all are dicts of strings with the same keys."""
    if len(documents) < _FEWEST or set(map(type, documents)) != {dict}:
        return Page(documents)
    if set(map(len, documents)) != {len(documents[0])} or set(map(type, documents[0].values())) != {
        str
    }:
        return Page(documents)
    try:
        texts = {name: list(map(itemgetter(name), documents)) for name in documents[0]}
        if set(map(type, chain(texts, *texts.values()))) != {str}:
            return Page(documents)
        "".join(texts).encode()
        encoded = {name: list(map(str.encode, column)) for name, column in texts.items()}
    except (KeyError, UnicodeEncodeError):
        return Page(documents)
    return Page(documents, {name: StringTable.of(column) for name, column in encoded.items()})


def read_ahead(pages: Iterator[Page], helper: Executor) -> Iterator[Page]:
    """Have the next pages read by a helper, which must have just one thread."""
    coming = deque(helper.submit(next, pages, None) for _ in range(_PAGES_AHEAD))
    while (page := coming.popleft().result()) is not None:
        coming.append(helper.submit(next, pages, None))
        yield page
