"""The number grammar, its vectorized shortcut, and the cell storage."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnviz.tables.cells import BLANKS, Cells
from knnviz.tables.schema import ColumnSchema
from knnviz.tables.units import FRACTION, LARGE_COUNT

NUMBER_LIKE = st.one_of(
    st.text("0011234567899..,,-+e k%", max_size=9),
    st.from_regex(r"-?\d{1,4}[.,]\d{2,4}", alphabet="-.,0123456789", fullmatch=True),
    st.floats().map(repr),
    st.integers().map(str),
)
SCHEMAS = st.builds(
    ColumnSchema,
    st.just("number"),
    st.sampled_from(["point", "comma"]),
    st.booleans(),
    st.sampled_from(["", "%", "kg", "$", FRACTION, LARGE_COUNT]),
)


@given(SCHEMAS, st.lists(NUMBER_LIKE, max_size=40))
def test_a_column_parses_as_its_cells_do_one_by_one(schema, texts):
    expected = [schema.parse_number(text) for text in texts]
    np.testing.assert_array_equal(schema.parse_numbers(Cells.from_texts(texts)), expected)


@given(SCHEMAS, st.integers(-(10**9), 10**9), st.integers(0, 5))
def test_a_formatted_number_parses_back(schema, mantissa, decimals):
    value = mantissa / 10**decimals
    assert schema.parse_number(schema.format_number(value)) == value


@pytest.mark.parametrize(
    ("unit", "text", "expected"),
    [
        ("g", "1.6 kg", 1600),
        ("g", "1,6KG", 1600),
        ("g", "160", 160),
        ("g", "3 cm", None),
        ("g", "$3", None),
        ("m", "300k", None),
        ("", "158 cm", None),
        ("", "1.2m", None),
        (LARGE_COUNT, "1.2m", 1_200_000),
        ("$", "¥1500", None),
        ("$", "1.5k USD", 1500),
        (FRACTION, "45%", 0.45),
        ("%", "45%", 45),
        ("h", "90 mins", 1.5),
        ("kg", "150 grams", 0.15),
        ("kg", "500gr", 0.5),
        ("ml", "1400 CC", 1400),
        ("day", "2 weeks", 14),
        ("year", "6 months", 0.5),
        ("cm", "1.7米", 170),
        ("in", "5'7\"", 67),
        ("in", "5 ft 11 in", 71),
        ("°c", "21 ºC", 21),
        ("%", "%70", 70),
        ("¥", "1.5万元", 15_000),
        ("₩", "300만원", 3_000_000),
        ("₹", "Rs. 50,00,000", 5_000_000),
        ("₺", "20,5 TL", 20.5),
        ("₺", "TL20", None),
    ],
)
def test_conversion_to_the_column_unit(unit, text, expected):
    value = ColumnSchema("number", unit=unit).parse_number(text)
    assert (None if np.isnan(value) else value) == expected


@given(st.lists(st.text("ab é한\n", max_size=40), max_size=12), st.sampled_from([1, 100]))
def test_selection_concatenation_and_unique_preserve_the_texts(texts, repeat_count):
    cells = Cells.from_texts(texts * repeat_count)
    expected = [text.strip(BLANKS) for text in texts] * repeat_count
    assert Cells.concatenate([cells[::2], cells[1:]]).to_list() == expected[::2] + expected[1:]
    assert cells.unique.texts == list(dict.fromkeys(expected))
    assert [cells.unique.texts[index] for index in cells.unique.inverse] == expected
