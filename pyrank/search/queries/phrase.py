"""Terms that stand next to each other, or near."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from typing_extensions import override

from pyrank.errors import InputError, LimitError
from pyrank.kernels import lists, phrases, proximity
from pyrank.kernels.bitmaps import bitmap_for
from pyrank.limits import MAX_PHRASE_REACH
from pyrank.search.formula import Formula
from pyrank.search.plan import scratch
from pyrank.search.queries.checks import check_count
from pyrank.search.queries.term import TermWeight, term_weight
from pyrank.search.query import Query
from pyrank.search.weight import Weight
from pyrank.statistics import TermStatistics

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher


@dataclass(frozen=True, init=False)
class PhraseQuery(Query):
    """Matches terms in order, within one value of one field. None stands for any one word.

    `slop` is how far the terms may be out of place, as in Lucene: swapping two takes 2. A phrase
    scores as each of its words would, were that word's tf the phrase's number of matches.
    """

    terms: tuple[str | None, ...]
    slop: int
    field: str | None

    def __init__(
        self, terms: Iterable[str | None], slop: int = 0, field: str | None = None
    ) -> None:
        given = tuple(terms)
        if isinstance(terms, str) or not all(t is None or isinstance(t, str) for t in given):
            raise InputError(
                f"a phrase is a list of terms, as from the analyzer's tokens(), not {terms!r}"
            )
        check_count("slop", slop)
        places = [place for place, term in enumerate(given) if term is not None]
        given = given[places[0] : places[-1] + 1] if places else ()
        if len(given) + slop > MAX_PHRASE_REACH:
            raise LimitError(
                f"a phrase's length plus its slop is past the limit of {MAX_PHRASE_REACH:,}"
            )
        vars(self).update(terms=given, slop=int(slop), field=field)

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        formula = searcher.formula(self.field)
        if len(self.terms) < 2:
            return term_weight(formula, "".join(filter(None, self.terms))).times(boost)
        known = formula.weights.get
        words = [
            (known(("positions", term)) or _load_word(formula, term), offset)
            for offset, term in enumerate(self.terms)
            if term is not None
        ]
        rows = sorted([(word.order, offset, word.cells) for word, offset in words])
        cells = b"".join([cells + _pack_offset(offset) for _, offset, cells in rows])
        columns = max(len(formula.view.fields), 1) if formula.by_field else 1
        docs, counts = phrases.count_matches(cells, self.slop, columns, scratch.slots)
        postings = formula.coder.encode(docs, counts)
        statistics = [word.statistics for word, _ in words]
        return TermWeight(formula, postings, statistics, self._label()).times(boost)

    def _label(self) -> str:
        text = " ".join([term or "?" for term in self.terms])
        return f'"{text}"~{self.slop}' if self.slop else f'"{text}"'

    @override
    def children(self) -> Sequence[Query]:
        return ()

    @override
    def scored_terms(self) -> Sequence[str]:
        return [term for term in self.terms if term is not None]


_pack_word = struct.Struct(f"{proximity.OFFSET}q").pack
_pack_offset = struct.Struct("q").pack


class _Word:
    """A term's positions, as the kernel takes them. Holding this keeps their addresses valid."""

    __slots__ = "cells", "held", "nbytes", "order", "statistics"

    def __init__(self, formula: Formula, term: str) -> None:
        docs, starts, positions, total_freq = formula.view.term_reader.positions(term)
        bitmap = bitmap_for(docs, formula.reader.max_doc, formula.reader.cache_bytes)
        self.held, self.order = (docs, starts, positions, bitmap), (len(docs), term)
        addresses = lists.addresses(docs, starts, positions)
        self.cells = _pack_word(*addresses, bitmap.address, len(docs))
        self.nbytes = docs.nbytes + starts.nbytes + positions.nbytes + bitmap.nbytes
        if formula.source is formula.view:
            # `formula.statistics` would decode the term's postings a second time.
            self.statistics = TermStatistics(
                len(docs), total_freq, term, lambda: formula.statistics(term).histogram
            )
        else:
            self.statistics = formula.statistics(term)


def _load_word(formula: Formula, term: str) -> _Word:
    word = _Word(formula, term)
    formula.weights.keep(("positions", term), word, word.nbytes)
    return word
