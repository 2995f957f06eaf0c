"""Tune BM25 on the sample collection, which is made from Python's own standard library."""

from pyrank import tune

# Each topic is scored with parameters that were chosen without it, so the figure is fair.
tuning = tune("sample", "bm25", {"k1": [0.6, 1.2, 2.4], "b": [0.25, 0.75, 1.0]}, folds=5)
print(tuning)

print(f"\nThe figure to publish: nDCG@10 {tuning.score:.4f}")
