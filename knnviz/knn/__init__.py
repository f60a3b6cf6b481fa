"""k-nearest neighbours on arrays. The five steps of the algorithm are in two short modules:

    nearest.py   1. measure   2. sort   3. take k
    vote.py      4. count     5. choose

metrics/ has the distance metrics, and model.py combines the steps. search/ only accelerates steps
1 to 3 on large tables, and is not needed to understand the algorithm. `knnviz.fit`, which creates a
model, is in the `api` package.

Every step processes many queries at once. The queries are the last axis of each array: one column
for each query, with its nearest row at the top.

This module imports nothing, so that `hyperparameters` and `validation` load without NumPy.
"""
