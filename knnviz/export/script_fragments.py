"""The alternative pieces of source code that script.py puts into sklearn_script.py.template."""

# Each name that a script may use, by the module of scikit-learn that defines it.
SKLEARN_NAMES = {
    "base": ("BaseEstimator", "TransformerMixin"),
    "compose": ("ColumnTransformer",),
    "neighbors": ("KNeighborsClassifier", "KNeighborsRegressor"),
    "pipeline": ("Pipeline",),
    "preprocessing": ("FunctionTransformer", "MinMaxScaler", "OneHotEncoder", "StandardScaler"),
}
SCALERS = {"standard": "StandardScaler()", "minmax": "MinMaxScaler()", "none": '"passthrough"'}
WEIGHTS_ARGUMENTS = {"uniform": '"uniform"', "distance": '"distance"', "squared": "compute_weights"}

SPLIT_NOTE = """
The page showed a split, so ROWS has only its training rows. With FILE, every row of that file is
a training row.
"""

ONE_HOT_SCALER = """\
    # A mismatch changes two one-hot columns, which together must contribute a distance of 1.
    one_hot = OneHotEncoder(categories={categories}, sparse_output=False)
    scaler = ColumnTransformer(
        [("one_hot", one_hot, {column_indices})],
        remainder={scaler},
        transformer_weights={{"one_hot": {factor!r}}},
    )
"""

FEATURE_ENCODER = '''

def encode_features(X):
    """Replace categories with CATEGORY_CODES, or -1 if unseen, and impute FILL_VALUES."""
    cells = np.asarray(X[FEATURES] if hasattr(X, "columns") else X, dtype=object)
    points = np.empty(cells.shape)
    for index, name in enumerate(FEATURES):
        codes = CATEGORY_CODES.get(name)
        for row, cell in enumerate(cells[:, index]):
            if not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>"):
                points[row, index] = FILL_VALUES.get(name, np.nan)
            elif codes is None:
                points[row, index] = cell
            else:
                text = str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
                points[row, index] = codes.get(str(cell), codes.get(text, -1))
        if name in CLOSED_COLUMNS and (points[:, index] == -1).any():
            raise ValueError(f"Each value of {name!r} must be one of {list(codes)}.")
    return points
'''
FEATURE_DECODER = """

def decode_features(points):
    X = points.astype(object)
    for index, name in enumerate(FEATURES):
        if name in CATEGORY_CODES:
            categories = {code: category for category, code in CATEGORY_CODES[name].items()}
            X[:, index] = [categories.get(code) for code in points[:, index]]
    return X
"""

BALANCED_CLASSIFIER = '''

class BalancedKNeighborsClassifier(KNeighborsClassifier):
    """Multiplies each vote by rows / (classes * rows of its class), as class_weight="balanced"."""

    def fit(self, X, y):
        counts = np.unique(y, return_counts=True)[1]
        self.class_weights_ = counts.sum() / (len(counts) * counts)
        return super().fit(X, y)

    def predict_proba(self, X):
        totals = super().predict_proba(X) * self.class_weights_
        return totals / totals.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
'''

GOWER_DEFINITIONS = '''

MISSING = -1e300  # replaces NaN, which scikit-learn's neighbour search rejects
IS_CATEGORICAL = np.array({categorical_mask})


class GowerScaler(TransformerMixin, BaseEstimator):
    """Divides each number by its training range. A constant column becomes 0."""

    def fit(self, X, y=None):
        self.minima_ = np.nan_to_num(np.fmin.reduce(X))
        ranges = np.fmax.reduce(X) - self.minima_
        self.divisors_ = np.where(IS_CATEGORICAL, 1, np.where(ranges > 0, ranges, np.inf))
        return self

    def transform(self, X):
        return np.where(np.isnan(X), MISSING, (X - self.minima_) / self.divisors_)


def compute_gower_distance(first, second):
    """Return the mean difference over the features that both rows have, or inf if none."""
    differences = np.where(IS_CATEGORICAL, first != second, np.abs(first - second))
    is_shared = (first != MISSING) & (second != MISSING)
    return differences[is_shared].mean() if is_shared.any() else np.inf
'''
GOWER_DISTANCE_FILTER = """\
    # A row that shares no feature with the query does not vote.
    distances, indices = distances[np.isfinite(distances)], indices[np.isfinite(distances)]
"""

QUERY_EXCLUSION = """\
    # The query is a training row. It counts towards the scaling, but does not vote.
    points = preprocessor.transform(X)
    if len(points) > {index} and np.array_equal(points[{index}], query[0]):
        y = np.delete(y, {index})
"""
REFIT = "        knn.fit(np.delete(points, {index}, axis=0), y)\n"
BALANCED_REFIT = """\
        class_weights = knn.class_weights_[np.isin(knn.classes_, y)]
        knn.fit(np.delete(points, {index}, axis=0), y).class_weights_ = class_weights
"""

UNIFORM_WEIGHTS = "    return np.isfinite(distances).astype(float)"
DISTANCE_WEIGHTS = """\
    # If any row is at distance 0, only those rows have a weight.
    is_zero = distances <= {tolerance}
    weights = 1 / np.where(is_zero, 1, distances) ** {power}
    return np.where(is_zero.any(axis=-1, keepdims=True), is_zero, weights)"""

SHARES_BY_DISTANCE_TIES = {
    "share": """\
    # The rows tied at the k-th distance share the remaining votes equally.
    is_inside, is_on_radius = ranks < ranks[k - 1], ranks == ranks[k - 1]
    shares = is_inside + is_on_radius * (k - is_inside.sum()) / is_on_radius.sum()""",
    "first": """\
    # The first k rows vote.
    ranks = np.arange(len(labels))
    shares = ranks < k""",
    "all": """\
    # Every row within the k-th distance votes.
    shares = ranks <= ranks[k - 1]""",
}

CLASS_WEIGHTING = "    votes *= knn.class_weights_[np.searchsorted(knn.classes_, labels)]\n"
TOP_CLASSES = """\
    totals = np.array([votes[labels == name].sum() for name in CLASSES])
    top_classes = np.array(CLASSES, dtype=object)[totals >= totals.max() * (1 - 1e-9)]
"""
WINNER_BY_VOTE_TIES = {
    "name": "    return top_classes[0]",
    "nearest": "    return min(top_classes, key=lambda name: ranks[labels == name].min())",
}
CLASSES_DEFINITION = "# In the order that settles a remaining tie.\nCLASSES = {classes!r}\n\n"

REGRESSION_FRAGMENTS = {
    "estimator": "KNeighborsRegressor",
    "classes_definition": "",
    "labels": "rows[:, -1]",
    "predictions_differ": "not np.isclose(sklearn_prediction, prediction)",
    "aggregation": "    return np.average(labels, weights=votes)",
    "last_column": "value to predict",
}
