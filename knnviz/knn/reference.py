"""kNN in plain Python, for reading. The Step by step tab shows these functions' source.

`rows` is a list of `(point, label)` pairs, and `query` and each point are lists of numbers. The
distance is Euclidean and unscaled, and the votes are unweighted. Rows at equal distances keep their
order, and equal votes go to the class with the nearest voter.

A comment of the form `# 1. measure` starts a stage of the walkthrough, and is its title.
"""

# The functions run as they are displayed, so they have no imports, docstrings or inline pragmas.
# mypy: disable-error-code="arg-type, type-arg, var-annotated"
# ruff: noqa: B905


def find_nearest(rows: list, query: list, k: int) -> list:
    pairs = []  # 1. measure
    for point, label in rows:
        total = 0
        for a, b in zip(point, query):
            total += (a - b) ** 2
        pairs.append((total**0.5, label))
    pairs.sort(key=lambda pair: pair[0])  # 2. sort
    return pairs[:k]  # 3. take k


def predict_class(rows: list, query: list, k: int) -> str:
    votes = {}  # 4. count
    for _, label in find_nearest(rows, query, k):
        votes[label] = votes.get(label, 0) + 1
    return max(votes, key=votes.get)  # 5. choose


def predict_value(rows: list, query: list, k: int) -> float:
    total = 0  # 4. sum
    for _, value in find_nearest(rows, query, k):
        total += value
    return total / k  # 5. divide
