import csv
import random
from decimal import Decimal
from math import inf, nan, nextafter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dense_armor_ros.compiled import reference
from dense_armor_ros.recordings.plain_lines import PlainLines

ODD = [
    "",
    " ",
    " 1.5",
    "2 ",
    "nan",
    "-inf",
    "1e999",
    "1_0",
    "0x10",
    "1e",
    "-",
    "٣",
    "9" * 60,
    '"1"',
]
numbers = st.floats().map(repr) | st.floats(-9, 9).map("{:.3f}".format)
cells = (
    numbers | numbers.map(lambda n: n.replace(".", ",")) | st.sampled_from(ODD) | st.text("é\0 a")
)


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.tuples(numbers, cells, cells).map(list) | st.lists(cells, max_size=4),
    st.sampled_from(",;\t| "),
    st.sampled_from(".,"),
    st.sampled_from([[[0]], [[1, 0], []], [[0], [3, 2]]]),
    st.sampled_from(["", "\n", "\r\n"]),
)
def test_the_kernel_reads_as_its_reference_and_both_as_the_csv_module(
    row, separator, mark, groups, end
):
    line = separator.join(row) + end
    ours, theirs = (
        kind(separator, mark, 3, groups).read(line) for kind in (PlainLines, reference(PlainLines))
    )
    assert repr(ours) == repr(theirs)
    if ours:
        parsed = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        floats = [
            [float(parsed[i].replace(mark, ".")) if i < 3 else nan for i in g] for g in groups
        ]
        numeric = sum(groups, [])
        assert repr(ours) == repr((floats, ["" if i in numeric else parsed[i] for i in range(3)]))


@pytest.mark.parametrize(("mark", "line"), [(".", "1.5;é;-2e3\n"), (",", "1,5; é;-2E+3\r\n")])
def test_a_plain_line_is_read(mark, line):
    assert PlainLines(";", mark, 3, [[2, 0]]).read(line) == ([[-2000.0, 1.5]], ["", "é", ""])


def test_numbers_round_as_in_python_even_when_nearly_midway_between_two_floats():
    rng, lines = random.Random(0), PlainLines(",", ".", 1, [[0]])
    for _ in range(5000):
        number = rng.gauss(0, 1) * 10.0 ** rng.randint(-12, 22)
        midway = (Decimal(number) + Decimal(nextafter(number, inf))) / 2
        for text in (repr(number), f"{float(midway):.18e}", f"{midway:.18e}", f"{midway:.19g}"):
            assert lines.read(text)[0] == [[float(text)]], text
