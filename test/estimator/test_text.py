import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.estimator.text import from_cell, to_cell


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=1+1", "'=1+1"), (" @x", "' @x"), ("-box", "'-box"), ("-1.5", "-1.5"), ("'a", "'a")],
)
def test_only_a_formula_is_marked_as_text(text, cell):
    assert to_cell(text) == cell


@given(st.text("'=+-@ a1.", max_size=5))
def test_text_survives_the_trip_through_a_cell(text):
    assert from_cell(to_cell(text)) == text
