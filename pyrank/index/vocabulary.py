"""Turn many texts into term numbers at once, analyzing each distinct word only once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count, filterfalse
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyrank.analysis import Analyzer, JiebaTokenizer, UnicodeTokenizer, WhitespaceTokenizer
from pyrank.arrays import Ints
from pyrank.errors import InputError, LimitError
from pyrank.index.strings import sizes_of
from pyrank.kernels import words
from pyrank.limits import MAX_PHRASE_REACH, MAX_TERM_CHARACTERS

_REMOVED = -1

# The tokenizers that the kernel can stand in for. Their subclasses run in Python.
_SPLIT_RULES: dict[type, NDArray[Any]] = {
    UnicodeTokenizer: words.WORD_RULES,
    JiebaTokenizer: words.WORD_RULES,
    WhitespaceTokenizer: words.CHUNK_RULES,
}
# How many pieces the hash table makes room for at a time.
_PIECES_AT_ONCE = 1 << 18


class Analyzed(NamedTuple):
    """The terms of several texts, end to end, with their positions and where each text ends."""

    terms: Ints
    positions: Ints
    ends: Ints


class Vocabulary:
    """The terms of a segment under construction, numbered in the order in which they are met."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        rules = _SPLIT_RULES.get(type(analyzer.tokenizer))
        self._rules = rules if analyzer.works_word_by_word else None
        self._numbers: dict[str | None, int] = defaultdict(count().__next__)
        self._numbers.update({None: _REMOVED, "": _REMOVED})
        self._pieces = _PieceTable()
        self._piece_tokens, self._piece_spans = array("i"), array("i")

    @property
    def memory_bytes(self) -> int:
        return 250 * len(self._numbers) + 4 * len(self._piece_tokens) + self._pieces.memory_bytes

    @property
    def size(self) -> int:
        return len(self._numbers) - 2

    def sorted_terms(self) -> tuple[Ints, list[bytes]]:
        """Give the terms' numbers and their UTF-8, both in the order of that UTF-8."""
        encoded = list(map(str.encode, filter(None, self._numbers)))
        # NumPy sorts by the first eight bytes, which leaves Python's sort little to do.
        roughly = np.argsort(np.array(encoded, "S8").view(">u8").astype(np.uint64))
        order = sorted(roughly.tolist(), key=encoded.__getitem__)
        return np.array(order, np.int64), list(map(encoded.__getitem__, order))

    def number(self, tokens: Sequence[str | None]) -> NDArray[np.int32]:
        try:
            if max(map(len, filter(None, tokens)), default=0) > MAX_TERM_CHARACTERS:
                raise _too_long(max(filter(None, tokens), key=len))
            return np.fromiter(map(self._numbers.__getitem__, tokens), np.int32, len(tokens))
        except TypeError:
            odd = next(token for token in tokens if not isinstance(token, str | None))
            raise InputError(
                f"the analyzer gave {odd!r} as a term; a tokenizer gives strings, "
                "and a filter gives a string, or None to remove the word"
            ) from None

    def prepare(self, texts: Sequence[bytes]) -> Callable[[Ints], Analyzed]:
        """Split UTF-8 texts. Gives a function that analyzes them, once it is told their owners.

        Neighbours with one owner are the values of one field.
        """
        if self._rules is None:
            return lambda owners: self.take(
                [self._analyzer.tokens(t.decode()) for t in texts], owners
            )
        joined = np.frombuffer(b"\n".join([*texts, words.PADDING]), np.uint8)
        sizes = sizes_of(texts)
        spans, piece_ends = words.split(joined, np.cumsum(sizes + 1), self._rules)
        if sizes.max() > MAX_TERM_CHARACTERS:
            self._refuse_long_words(joined, spans)
        pieces, new_pieces = self._pieces.number(joined, spans)

        def analyze(owners: Ints) -> Analyzed:
            self._learn(new_pieces)
            return _expand(pieces, piece_ends, self._piece_spans, self._piece_tokens, owners)

        return analyze

    def take(self, texts: Sequence[Sequence[str | None]], owners: Ints) -> Analyzed:
        """Number texts that have been analyzed already. Each is one piece."""
        tokens = self.number(list(chain.from_iterable(texts)))
        pieces = np.arange(len(texts), dtype=np.int32)
        return _expand(pieces, np.arange(1, len(texts) + 1), _spans(texts, 0), tokens, owners)

    def _refuse_long_words(self, text: NDArray[Any], spans: Ints) -> None:
        """Stop at a huge ASCII word before it is copied about, unless the filters shorten it."""
        for start, end in spans[spans[:, 1] - spans[:, 0] > MAX_TERM_CHARACTERS].tolist():
            if text[start:end].max() < 128:
                beginning = (
                    text[start : min(end, start + 2 * MAX_TERM_CHARACTERS)].tobytes().decode()
                )
                if len(self._analyzer.filter_tokens([beginning])[0] or "") > MAX_TERM_CHARACTERS:
                    raise _too_long(beginning)

    def _learn(self, pieces: list[str]) -> None:
        # The kernel has found the ASCII words exactly. Any other piece may hold several.
        is_word = np.fromiter(map(str.isascii, pieces), bool, len(pieces))
        found: list[Any] = list(filter(str.isascii, pieces))
        others = list(map(tuple, map(self._analyzer.tokenizer, filterfalse(str.isascii, pieces))))
        spans, first = np.empty((len(pieces), 2), np.int32), len(self._piece_tokens)
        spans[is_word] = first + np.arange(len(found))[:, None] + [0, 1]
        spans[~is_word] = _spans(others, first + len(found))
        found += chain.from_iterable(others)
        self._piece_tokens.frombytes(self.number(self._analyzer.filter_tokens(found)).tobytes())
        self._piece_spans.frombytes(spans.tobytes())


def _too_long(term: str) -> LimitError:
    return LimitError(
        f"the term that starts {term[:40]!r} is past the limit of "
        f"{MAX_TERM_CHARACTERS:,} characters"
    )


def _spans(items: Sequence[Any], first: int) -> NDArray[np.int32]:
    sizes = sizes_of(items)
    ends = first + np.cumsum(sizes)
    return np.stack([ends - sizes, ends], axis=1).astype(np.int32)


def _expand(pieces: Ints, ends: Ints, spans: Any, tokens: Any, owners: Ints) -> Analyzed:
    spans, tokens = np.frombuffer(spans, np.int32).reshape(-1, 2), np.frombuffer(tokens, np.int32)
    return Analyzed(*words.expand(pieces, ends, spans, tokens, owners, MAX_PHRASE_REACH + 1))


class _PieceTable:
    """The arrays behind the kernel's hash table, grown as it needs."""

    def __init__(self) -> None:
        self._table = np.zeros((16, 2), np.int64)
        self._pool, self._pool_starts = np.zeros(0, np.uint8), np.zeros(1, np.int64)
        self._count = 0

    @property
    def memory_bytes(self) -> int:
        return self._table.nbytes + self._pool.nbytes + 2 * self._pool_starts.nbytes

    def number(self, text: NDArray[Any], spans: Ints) -> tuple[Ints, list[str]]:
        """Give each piece's number, and the pieces that were new."""
        first_new = self._count
        numbers = [np.zeros(0, np.int32)]
        for start in range(0, len(spans), _PIECES_AT_ONCE):
            some = spans[start : start + _PIECES_AT_ONCE]
            self._make_room(len(some), int(some[-1, 1] - some[0, 0]))
            found, self._count = words.intern(
                text, some, self._table, self._pool, self._pool_starts, self._count
            )
            numbers.append(found)
        new = self._pool[self._pool_starts[first_new] : self._pool_starts[self._count]]
        return np.concatenate(numbers), new.tobytes().decode().split("\n")[:-1]

    def _make_room(self, pieces: int, size: int) -> None:
        most = self._count + pieces
        if 3 * most > 2 * len(self._table):
            larger = np.zeros((1 << (3 * most // 2).bit_length(), 2), np.int64)
            words.rehash(self._table, larger)
            self._table = larger
        self._pool_starts = _at_least(self._pool_starts, most + 1)
        self._pool = _at_least(self._pool, self._pool_starts[self._count] + size + pieces)


def _at_least(items: NDArray[Any], size: int) -> NDArray[Any]:
    return items if len(items) >= size else np.pad(items, (0, 2 * size - len(items)))
