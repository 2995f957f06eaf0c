"""pyrank as a stage of a PyTerrier pipeline. It needs no Java."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrank.errors import InputError, missing_extra
from pyrank.formats.ids import as_id
from pyrank.index import Index, IndexReader
from pyrank.models import load_model
from pyrank.search import Hits, IndexSearcher, Query, WeightedTermsQuery
from pyrank.similarities import Similarity

try:
    import pandas as pd
    import pyterrier as pt
except ImportError as error:
    raise missing_extra("The PyTerrier transformer", "pyterrier") from error

__all__ = ["Retriever"]


class Retriever(pt.Transformer):
    """Retrieves for a frame of queries. Given a frame with `docno` too, it reranks those rows.

    `query` is plain words. `query_toks`, a dict of ready-made terms and their weights, is used
    in its place where a frame has it. `metadata` names stored fields to add as columns.
    """

    def __init__(
        self,
        index: Index | IndexReader | str | os.PathLike[str],
        model: str | Similarity = "bm25",
        *,
        num_results: int = 1000,
        metadata: list[str] | tuple[str, ...] = (),
        threads: int | None = None,
    ) -> None:
        if isinstance(index, str | os.PathLike):
            index = Index.open(index)
        self.index = index.reader() if isinstance(index, Index) else index
        self.model = load_model(model)
        self.num_results, self.threads = num_results, threads
        self.metadata = (metadata,) if isinstance(metadata, str) else tuple(metadata)
        self._searcher = IndexSearcher(self.index, self.model)

    def transform(self, inp: pd.DataFrame) -> pd.DataFrame:
        with pt.validate.any(inp, context=self) as valid:
            for column in ("query", "query_toks"):
                valid.query_frame([column])
                valid.result_frame([column])
        if self._searcher.similarity is not self.model or self._searcher.reader is not self.index:
            self.model = load_model(self.model)
            self._searcher = IndexSearcher(self.index, self.model)
        inp = inp.reset_index(drop=True)
        found, rows = self._rerank(inp) if "docno" in inp else self._retrieve(inp)
        results = inp.iloc[rows].reset_index(drop=True)
        results["docno"] = pd.Series([id for hits in found for id in hits.ids], dtype=str)
        results["score"] = np.concatenate([np.zeros(0), *(hits.scores for hits in found)])
        ranks = np.concatenate([np.arange(0), *(np.arange(len(hits)) for hits in found)])
        results["rank"] = ranks + pt.model.FIRST_RANK
        documents = [hit.document for hits in found for hit in hits] if self.metadata else []
        for name in self.metadata:
            if name != "docno":
                results[name] = [document.get(name) for document in documents]
        return results

    def _retrieve(self, topics: pd.DataFrame) -> tuple[list[Hits], Any]:
        found = self._searcher.search_many(_queries(topics), self.num_results, self.threads)
        return found, np.repeat(np.arange(len(topics)), np.array(list(map(len, found)), int))

    def _rerank(self, results: pd.DataFrame) -> tuple[list[Hits], Any]:
        found, rows = [], []
        for qid, group in results.groupby("qid", sort=False, dropna=False):
            row_of = {as_id(id, "a docno"): row for row, id in group["docno"].items()}
            if len(row_of) < len(group):
                raise InputError(f"query {qid!r} lists a document twice")
            hits = self._searcher.rerank(_queries(group[:1])[0], row_of)
            found.append(hits)
            rows += [row_of[id] for id in hits.ids]
        return found, rows

    def get_parameter(self, name: str) -> Any:
        """Give a parameter of the model, such as `k1`, or an attribute."""
        if name in vars(self):
            return vars(self)[name]
        model = load_model(self.model)
        parameters = model.parameters() | model.parameters(self.index.fields)
        if name not in parameters:
            raise InputError(f"unknown parameter {name!r}; choose from: {', '.join(parameters)}")
        return parameters[name].value

    def set_parameter(self, name: str, value: Any) -> None:
        """Change what `get_parameter` gives, as `pt.GridSearch` does."""
        if name in vars(self):
            setattr(self, name, value)
        else:
            self.model = load_model(self.model).with_parameters({name: value})

    def __repr__(self) -> str:
        return f"pyrank({load_model(self.model).label})"


def _queries(frame: pd.DataFrame) -> list[Query | str]:
    queries: list[Query | str] = []
    for row in frame.to_dict("records"):
        if isinstance(row.get("query_toks"), Mapping):
            queries.append(WeightedTermsQuery(row["query_toks"]))
        elif isinstance(row.get("query"), str):
            queries.append(row["query"])
        else:
            raise InputError(f"query {row['qid']!r} has no text")
    return queries
