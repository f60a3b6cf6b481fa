"""The public Python API. It converts lists and DataFrames to the arrays that `knn` takes."""

from knnviz.api.model import Model, classify, fit

__all__ = ["Model", "classify", "fit"]
