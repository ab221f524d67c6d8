import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.stored import contents

from dense_armor_ros.estimator import InputError
from dense_armor_ros.estimator.intake import Intake
from dense_armor_ros.recordings import open_recording

START_NS = 1_700_000_000 * 10**9
ARM = {"name": ["a", "b"], "position": [0.5, -1.5], "velocity": [0.0, 1e-05], "effort": [3.0, 4.0]}
GRIPPER = {"name": ["finger"], "position": [0.04]}


def echoed(*messages):
    """As rostopic prints them: the first message gives the header, and empty arrays no cells."""
    titles = [f"field.{key}{i}" for key, cells in messages[0].items() for i in range(len(cells))]
    rows = [["%time", *(f"field.header.{key}" for key in ("seq", "stamp", "frame_id")), *titles]]
    for i, message in enumerate(messages):
        stamp = START_NS + i * 250_000_000
        cells = [cell for array in message.values() for cell in array]
        rows.append([stamp + 500_000_000, i, stamp, "", *cells])
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def padded(text):
    width = max(line.count(",") for line in text.split())
    return "".join(line + "," * (width - line.count(",")) + "\n" for line in text.split())


@pytest.fixture
def opened(tmp_path):
    def open_text(text):
        (tmp_path / "echo.csv").write_text(text, encoding="utf-8")
        return open_recording(tmp_path / "echo.csv")

    return open_text


def test_each_row_is_its_message_with_its_own_order_of_joints(opened):
    recording = opened(echoed(ARM, {key: cells[::-1] for key, cells in ARM.items()}))
    assert contents(recording) == [
        (1_700_000_000.0, ["a", "b"], [0.5, -1.5], [0.0, 1e-05], [3.0, 4.0], None, None),
        (1_700_000_000.25, ["b", "a"], [-1.5, 0.5], [1e-05, 0.0], [4.0, 3.0], None, None),
    ]
    assert [s.receipt_time for s, _ in recording] == [1_700_000_000.5, 1_700_000_000.75]
    assert not recording.warnings


@pytest.mark.parametrize("names", [[f"j{i}" for i in range(12)], ["1", "2"]])
def test_an_arm_without_velocities_keeps_its_efforts(opened, names):
    values = [float(i) for i in range(len(names))]
    text = echoed({"name": names, "position": [0.5] * len(names), "effort": values})
    assert contents(opened(text))[0][1:5] == (names, [0.5] * len(names), None, values)


@pytest.mark.parametrize("saved", [str, padded])
@pytest.mark.parametrize("order", [(ARM, GRIPPER, ARM), (GRIPPER, ARM, ARM)])
def test_a_gripper_on_the_same_topic_may_speak_first_or_later(opened, order, saved):
    intake = Intake(["a", "b"])
    answers = [intake.accept(sample) for sample, _ in opened(saved(echoed(*order)))]
    assert (intake.accepted, intake.ignored) == (2, 1)
    assert answers[-1].effort.tolist() == [3.0, 4.0]


def test_a_row_with_two_arrays_is_not_guessed_to_hold_efforts(opened):
    recording = opened(echoed(ARM, {key: ARM[key] for key in ("name", "position", "velocity")}))
    assert [sample.effort for sample, _ in recording] == [[3.0, 4.0], []]
    assert "efforts cannot be told" in recording.warnings[0]


def test_a_cut_off_row_is_skipped_and_named(opened):
    recording = opened(echoed(ARM, ARM).removesuffix(",4.0\n"))
    assert [len(sample.effort) for sample, _ in recording] == [2, 0]
    assert "line 3: 5 numbers do not fit 2 joint names" in recording.warnings[0]


def test_text_in_a_numbers_place_is_not_taken_for_a_joint(opened):
    recording = opened(echoed(ARM, {**ARM, "position": ["#DIV/0!", "oops"]}))
    assert len(contents(recording)) == 2
    assert "line 3: '#DIV/0!' is not a number" in recording.warnings[0]


def test_labels_and_payloads_may_be_added_as_columns(opened):
    header, first, second = echoed(ARM, ARM).split()
    recording = opened(f"{header},label,payload\n{first},Contact,cup\n{second},,\n")
    assert [row[4:] for row in contents(recording)] == [
        ([3.0, 4.0], "cup", "contact"),
        ([3.0, 4.0], "", None),
    ]
    assert recording.labelled


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (echoed({"effort": [1.0]}), "line 1: no field.name0 column.*--nostr"),
        ("%time,field0,field1\n1,2.0,3.0\n", "line 1: no field.name0 column"),
        (echoed(ARM).replace("effort1", "effort0"), "line 1: .* appears twice"),
        (echoed(ARM).replace(str(START_NS), "1.7E+18"), "line 2: .*spreadsheet may have rounded"),
    ],
)
def test_an_export_that_cannot_be_used_says_why(opened, text, cause):
    with pytest.raises(InputError, match=f"echo.csv: {cause}"):
        opened(text)


@given(st.text(',\n".-e01 #x', max_size=60))
def test_any_text_is_read_or_refused_by_name(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "any_echo.csv"
    path.write_text(f"{echoed(ARM)}1,1,1,{body}")
    try:
        assert contents(open_recording(path))[0][4] == [3.0, 4.0]
    except InputError as error:
        assert str(error).startswith(f"{path}: line ")
