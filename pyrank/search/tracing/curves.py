"""What a model makes of documents that need not exist: the shape of its formula."""

import copy

import numpy as np

from pyrank.arrays import Floats
from pyrank.kernels.tables import LENGTH, TF
from pyrank.search.searcher import IndexSearcher


def score_curve(searcher: IndexSearcher, term: str, tf: Floats, relative_length: Floats) -> Floats:
    """Give what a term adds to a document with each `tf` and multiple of the average length.

    The term must be in the index. For a fielded model it stands in the largest field. Anything else
    that a model asks of the document is taken from a real one.
    """
    formula = copy.copy(searcher.formula())
    model, collection = formula.model, formula.collection
    statistics = formula.statistics(term)
    table = formula.postings(term).table[:, np.zeros(len(tf), np.intp)].astype(np.float64)
    table[TF], table[LENGTH] = tf, relative_length * collection.average_length
    if formula.by_field:
        field = max(collection.fields.values(), key=lambda each: each.total_terms)
        columns = table[TF].copy(), relative_length * field.average_length
        table[TF] = formula.call(model.field_tf, columns, (field, statistics), {})
        formula.by_field = False
    absent = formula.call(model.score_absent, (table[LENGTH],), (statistics, collection), {})
    return formula.scores(table, statistics) - absent
