"""Tables for the tests of role inference."""

import pandas as pd

from knnviz.tables.io.reader import read


def read_text(text):
    return read(text.encode())[0]


def build_table(has_header=True, /, **columns):
    return read_text(pd.DataFrame(columns).to_csv(index=False, header=has_header))
