"""The contract of a ranking model."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from pyrank.arrays import Floats
from pyrank.similarities.parameterized import Parameterized
from pyrank.statistics import (
    CollectionStatistics,
    DocumentStatistics,
    FieldStatistics,
    ManyTermStatistics,
    TermStatistics,
)


class Similarity(Parameterized, ABC):
    """A ranking model: an immutable value, usually a frozen dataclass, with one formula.

    Only `score` must be written. The other methods are hooks for models that need more, and each
    costs nothing until it is overridden. The dataclass's fields are the model's parameters.
    """

    @abstractmethod
    def score(
        self, tf: Floats, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        """Score a term that occurs `tf` times in a document of `length` terms.

        The formula must be elementwise and finite. It may be negative, and need not be monotone.
        Add a parameter named `document` to be given `DocumentStatistics`, or one named `query`
        to be given `QueryStatistics`.
        """

    def score_absent(
        self, length: Floats, term: TermStatistics, collection: CollectionStatistics
    ) -> Floats:
        """Score a query term in a hit that lacks it, as query likelihood does."""
        return 0 * length

    def field_tf(
        self, tf: Floats, length: Floats, field: FieldStatistics, term: TermStatistics
    ) -> Floats:
        """Weigh a term's count in one field. The sum over the fields becomes `score`'s `tf`."""
        return tf

    def searched_fields(self, fields: Sequence[str]) -> Sequence[str]:
        """Choose among the index's text fields. A model checks its own field names here."""
        self.check_field_names(fields)
        return fields

    def document_weight(
        self,
        tf: Floats,
        length: Floats,
        term: ManyTermStatistics,
        collection: CollectionStatistics,
        document: DocumentStatistics,
    ) -> Floats:
        """Give each term's share of `document.total_weight`, from which cosine takes its norm."""
        return tf

    def query_weights(
        self, tf: Floats, term: ManyTermStatistics, collection: CollectionStatistics
    ) -> Floats:
        """Weigh the query's distinct terms that the collection holds, each typed `tf` times."""
        return tf

    def build_query(self, text: str | Sequence[str], searcher: Any) -> Any:
        """Turn a topic's text, or its ready-made terms, into a `Query`, as feedback models do."""
        return searcher.words_query(text)

    @property
    def scoring_model(self) -> "Similarity":
        """The model whose formulas score terms: this one, unless it wraps another."""
        return self

    def uses(self, hook: str) -> bool:
        """Whether a hook is overridden, or `score` asks for `document` or `query`."""
        if hook in ("document", "query"):
            return hook in inspect.signature(self.score).parameters
        return self.overrides(hook, Similarity)

    def overrides(self, method: str, base: type) -> bool:
        """Whether this model's class replaces the method that `base` has."""
        return getattr(type(self), method) is not getattr(base, method)
