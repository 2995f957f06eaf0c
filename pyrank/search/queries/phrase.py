"""Terms that stand next to each other, or near."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import override

from pyrank.errors import InputError, LimitError
from pyrank.index import Postings
from pyrank.kernels import phrases
from pyrank.limits import MAX_PHRASE_REACH
from pyrank.search.formula import Formula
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
        terms = [term for term in self.terms if term is not None]
        words = {term: _word(formula, term) for term in terms}
        rows = sorted([(words[t].size, t, at) for at, t in enumerate(self.terms) if t is not None])
        cells = b"".join([_pack(*words[t].addresses, size, offset) for size, t, offset in rows])
        columns = max(len(formula.view.fields), 1) if formula.by_field else 1
        docs, counts = phrases.count_matches(np.frombuffer(cells, np.int64), self.slop, columns)
        postings = formula.view.encode(docs, counts, formula.by_field, formula.by_document)
        statistics = [words[term].statistics for term in terms]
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


# A word in more than one of this many documents is probed in a bitmap, and others by galloping.
_ONE_IN_COMMON = 128
_pack = struct.Struct(f"{phrases.GIVEN_CELLS}q").pack


class _Word:
    """A term's positions, as the kernel takes them. Holding this keeps their addresses valid."""

    __slots__ = "addresses", "arrays", "size", "statistics"

    def __init__(self, formula: Formula, term: str) -> None:
        postings = formula.view.read(term, positions=True)
        docs, doc_count = np.ascontiguousarray(postings.docs, np.int32), formula.reader.max_doc
        is_common = len(docs) * _ONE_IN_COMMON > doc_count
        self.arrays = (
            docs,
            np.ascontiguousarray(postings.position_starts, np.int64),
            np.ascontiguousarray(postings.positions, np.int64),
            phrases.ranked_bitmap(docs, doc_count) if is_common else docs[:0],
        )
        self.addresses = [array.ctypes.data if len(array) else 0 for array in self.arrays]
        self.size = len(postings)
        self.statistics = _statistics(formula, term, postings)


def _statistics(formula: Formula, term: str, postings: Postings) -> TermStatistics:
    """As `formula.statistics`, which would decode the term's postings a second time."""
    if formula.source is not formula.view:
        return formula.statistics(term)
    total_freq = int(postings.counts.sum())
    return TermStatistics(
        len(postings), total_freq, term, lambda: formula.statistics(term).histogram
    )


def _word(formula: Formula, term: str) -> _Word:
    key = "positions", term
    word: _Word | None = formula.weights.get(key)
    if word is None:
        word = _Word(formula, term)
        formula.weights.keep(key, word, sum(array.nbytes for array in word.arrays))
    return word
