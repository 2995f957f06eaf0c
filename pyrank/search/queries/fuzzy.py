"""Terms that are spelt nearly alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from typing_extensions import override

from pyrank.arrays import Ints
from pyrank.index import FieldView, Segment
from pyrank.limits import MAX_TERM_CHARACTERS
from pyrank.search.queries.checks import check_count, check_string
from pyrank.search.queries.dis_max import DisMaxWeight
from pyrank.search.queries.synonym import MultiTermQuery, merge
from pyrank.search.queries.term import TermWeight
from pyrank.search.weight import Weight

if TYPE_CHECKING:
    from pyrank.search.searcher import IndexSearcher

_vocabularies: WeakKeyDictionary[Segment, dict[int, tuple[list[str], Ints]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class FuzzyQuery(MultiTermQuery):
    """Matches the terms within `max_edits` of a term whose first `prefix_length` characters agree.

    An edit adds, drops or changes a character, or swaps two neighbours. All the spellings share
    one document frequency. Those that are n edits away score 1 / (1 + n) of what the term itself
    would, and the best n in a document counts.
    """

    term: str
    max_edits: int = 2
    prefix_length: int = 0
    field: str | None = None

    def __post_init__(self) -> None:
        check_string("a term", self.term)
        check_count("max_edits", self.max_edits)
        check_count("prefix_length", self.prefix_length)

    @property
    @override
    def label(self) -> str:
        return f"{self.term}~{self.max_edits}"

    def distances(self, terms: Sequence[str]) -> dict[str, int]:
        """Give those of some terms that are near enough, each with its number of edits."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        most = min(int(self.max_edits), len(self.term) + MAX_TERM_CHARACTERS)
        near = process.extract(self.term, terms, scorer=OSA.distance, score_cutoff=most, limit=None)
        prefix = self.term[: self.prefix_length]
        return {term: int(edits) for term, edits, _ in near if term.startswith(prefix)}

    @override
    def select(self, terms: Sequence[str]) -> Iterable[str]:
        return self.distances(terms)

    @override
    def candidates(self, view: FieldView) -> Iterable[str]:
        own = _letter_sets([self.term])
        for segment in view.segments:
            for length, (terms, letters) in _terms_by_length(segment).items():
                if abs(length - len(self.term)) <= self.max_edits:
                    # An edit brings in at most one new letter, and takes out at most one.
                    gained, lost = (
                        np.bitwise_count(letters & ~own),
                        np.bitwise_count(own & ~letters),
                    )
                    is_near = np.maximum(gained, lost) <= min(self.max_edits, 32)
                    yield from self.select([terms[i] for i in np.flatnonzero(is_near).tolist()])

    @override
    def create_weight(self, searcher: "IndexSearcher", boost: float) -> Weight:
        formula = searcher.formula(self.field)
        found = self.expand(formula.view, formula.by_field)
        statistics = self.statistics(formula, merge(formula, formula.view, found.values()))
        tiers = defaultdict(list)
        for term, edits in self.distances(list(found)).items():
            tiers[edits].append(term)
        weights = []
        for edits, terms in sorted(tiers.items()):
            postings = merge(formula, formula.view, [found[term] for term in terms])
            label = "|".join(sorted(terms)[:10]) + "|…" * (len(terms) > 10)
            weights.append(
                TermWeight(formula, postings, [statistics], label).times(1 / (1 + edits))
            )
        weight = DisMaxWeight(weights, 0.0, boost)
        if formula.has_baseline and statistics.doc_freq:
            # It is one word of the query, so it is absent once, however many its spellings.
            weight.baseline = formula.baseline(statistics).times(boost)
        return weight


def _terms_by_length(segment: Segment) -> dict[int, tuple[list[str], Ints]]:
    if segment not in _vocabularies:
        groups = defaultdict(list)
        for term in segment.terms.all():
            groups[len(term)].append(term)
        _vocabularies[segment] = {n: (terms, _letter_sets(terms)) for n, terms in groups.items()}
    return _vocabularies[segment]


def _letter_sets(terms: list[str]) -> Ints:
    """Fold the letters of each of some equally long terms into 32 bits."""
    text = "".join(terms).encode("utf-32-le", "surrogatepass")
    letters = np.frombuffer(text, "<u4").reshape(len(terms), len(terms[0]))
    sets: Ints = np.bitwise_or.reduce(np.uint32(1) << (letters % 32), axis=1)
    return sets
