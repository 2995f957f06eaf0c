"""A ranking model of your own: pivoted length normalisation, in three lines of NumPy.

The command line can load it too: --model examples/new_similarity.py:Pivoted:slope=0.3
"""

from dataclasses import dataclass

import numpy as np

from pyrank import Index, IndexSearcher, Similarity, parameter
from pyrank.testing import check_similarity


@dataclass(frozen=True)
class Pivoted(Similarity):
    slope: float = parameter(0.2, low=0, high=1)

    def score(self, tf, length, term, collection):
        norm = 1 - self.slope + self.slope * length / collection.average_length
        idf = np.log((collection.doc_count + 1) / term.doc_freq)
        return (1 + np.log(1 + np.log(tf))) / norm * idf


if __name__ == "__main__":
    index = Index.build(
        [
            {"id": "short", "text": "Oak trees"},
            {"id": "long", "text": "Oak, ash, elm, fir, yew, pine, lime and more oak"},
            {"id": "other", "text": "Birch trees grow fast"},
        ]
    )
    # One index serves every model. The steeper the slope, the more length costs.
    for model in [Pivoted(slope=0), Pivoted(slope=0.8)]:
        hits = IndexSearcher(index, model).search("oak")
        print(f"slope {model.slope:g}:", ", ".join(f"{hit.id} {hit.score:.2f}" for hit in hits))

    check_similarity(Pivoted())
    print("Pivoted passes the test kit.")
