from dataclasses import dataclass

import numpy as np

from pyrank import Similarity


@dataclass(frozen=True)
class Pivoted(Similarity):
    slope: float = 0.2

    def score(self, tf, length, term, collection):
        norm = 1 - self.slope + self.slope * length / collection.average_length
        idf = np.log((collection.doc_count + 1) / term.doc_freq)
        return (1 + np.log(1 + np.log(tf))) / norm * idf
