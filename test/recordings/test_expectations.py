"""`expect_contact` in bags and CSV files."""

import pytest
from support.stored import as_messages, write_bag
from support.streams import moving_arm

from dense_armor_ros.estimator import InputError
from dense_armor_ros.recordings import open_recording


@pytest.mark.parametrize("form", ["mcap", "ros1"])
def test_in_a_bag_it_lapses_as_it_does_in_the_node(tmp_path, form):
    said = [(100.45, False), (100.95, True), (101.25, True), (102.95, True), (103.15, False)]
    messages = as_messages((sample, None) for sample in moving_arm(4, rate_hz=10))
    messages += [("/state_estimator/expect_contact", *one) for one in said]
    bag = write_bag(tmp_path, sorted(messages, key=lambda message: message[1]), form)
    expected = [round(10 * s.time) - 1000 for s, _ in open_recording(bag) if s.expect_contact]
    assert expected == [*range(10, 18), 30, 31]


def table(tmp_path, cells):
    rows = (f"{i / 100},{i + 1},{cell}" for i, cell in enumerate(cells))
    (tmp_path / "run.csv").write_text("\n".join(["time,a/effort,Expect Contact", *rows]))
    return tmp_path / "run.csv"


def test_in_a_table_it_is_read_as_people_and_spreadsheets_write_it(tmp_path):
    cells = ["1", "TRUE", " yes", "1.0", "0", "False", "", "0.00"]
    found = [sample.expect_contact for sample, _ in open_recording(table(tmp_path, cells))]
    assert found == [True] * 4 + [False] * 4


@pytest.mark.parametrize("cell", ["maybe", "2"])
def test_another_word_is_refused_with_its_line(tmp_path, cell):
    with pytest.raises(InputError, match=f"line 3: expect_contact must be 1 or 0, not '{cell}'"):
        list(open_recording(table(tmp_path, ["0", cell])))
