import pytest
from support.stored import contents
from support.touched import run

from dense_armor_ros.estimator import InputError
from dense_armor_ros.recordings import open_recording

OTHER = (
    "t,q1,q2,qd1,qd2,tau2,tau1,tau_ext1,Label\n1500,1,2,3,4,6,5,9,contact\n1510,1,2,3,4,6,5,9,\n"
)
NAMED = "time=t, time_unit=ms, effort=tau*, position=q*, velocity=qd*"
FIRST = (1.5, ["joint1", "joint2"], [1.0, 2.0], [3.0, 4.0], [5.0, 6.0], None, "contact")


@pytest.fixture
def opened(tmp_path):
    def open_text(text, columns=None):
        (tmp_path / "run.csv").write_text(text, encoding="utf-8")
        return open_recording(tmp_path / "run.csv", columns=columns)

    return open_text


def log(first, fields, joints, title, separator):
    """One row, in which each field's values start at ten times its place among the fields."""
    titles = [title.format(field, i) for field in fields for i in range(joints)]
    values = [str(10 * place + i) for place in range(len(fields)) for i in range(joints)]
    return f"{separator.join([*first, *titles])}\n{separator.join([*first.values(), *values])}\n"


def counting(start, joints):
    return [float(start + i) for i in range(joints)]


def test_a_universal_robots_log_gives_the_actual_values_and_says_so(opened):
    fields = "target_q", "actual_q", "actual_qd", "actual_current_window", "actual_current"
    recording = opened(log({"timestamp": "71.832"}, fields, 6, "{}_{}", " "))
    ((time, names, *signals, _, _),) = contents(recording)
    assert (time, names[0], names[5]) == (71.832, "shoulder_pan_joint", "wrist_3_joint")
    assert signals == [counting(start, 6) for start in (10, 20, 40)]
    (said,) = recording.warnings
    assert "record.py" in said and "actual_current_0 to actual_current_5 (A)" in said


def test_a_recipe_of_torques_alone_is_read_too(opened):
    recording = opened(log({"timestamp": "1"}, ["actual_current_as_torque"], 6, "{}_{}", " "))
    assert contents(recording)[0][2:5] == (None, None, counting(0, 6))
    assert "(N m)" in recording.warnings[0]


FRANKA = "q", "q_d", "dq", "dq_d", "tau_J", "tau_ext_hat_filtered"
FRANKA_LOG = log({"time": "812345", "success_rate": "1"}, FRANKA, 7, "state.{}[{}]", ",")
# The commands repeat some titles.
OLD = log({"duration": "812345"}, (*FRANKA, "q_d", "dq_d", "tau_J_d"), 7, "{}[{}]", ", ")


@pytest.mark.parametrize("text", [FRANKA_LOG, OLD], ids=["0.9.1", "0.9.0"])
def test_a_libfranka_log_is_in_milliseconds(opened, text):
    names = [f"joint{number}" for number in range(1, 8)]
    signals = [counting(start, 7) for start in (0, 20, 40)]
    assert contents(opened(text)) == [(812.345, names, *signals, None, None)]


def test_part_of_a_known_layout_can_be_changed(opened):
    named = "effort=state.tau_ext_hat_filtered[*],joints=fr3_joint*"
    ((time, names, position, _, effort, _, _),) = contents(opened(FRANKA_LOG, named))
    assert (time, names[6]) == (812.345, "fr3_joint7")
    assert (position, effort) == (counting(0, 7), counting(50, 7))


def test_named_columns_are_matched_by_joint_whatever_their_order(opened):
    assert contents(opened(OTHER, NAMED))[0] == FIRST


def test_titles_give_the_joints_names_and_the_times_unit(opened):
    text = "Stamp (ms);Elbow torque [Nm];Wrist torque [Nm]\n1500;0,5;2\n"
    (sample,) = contents(opened(text, "time=stamp,effort=* torque"))
    assert (sample[0], sample[1], sample[4]) == (1.5, ["Elbow", "Wrist"], [0.5, 2.0])


@pytest.mark.parametrize("header", ["", "a b c d e\n"])
def test_numbered_columns_need_no_header(opened, header):
    recording = opened(f"{header}5 6 1.5 1 2\n", "time=3,effort=1-2,position=4-5,joints=a b")
    assert contents(recording) == [(1.5, ["a", "b"], [1.0, 2.0], None, [5.0, 6.0], None, None)]


def test_the_refusal_shows_how_and_a_file_beside_the_tables_says_it_once(opened, tmp_path, capsys):
    with pytest.raises(InputError, match=r"--columns 'time=t,.*columns\.txt"):
        opened(OTHER)
    assert run("inspect", tmp_path / "run.csv", "--columns", NAMED) == 0
    assert "tau1 to tau2" in capsys.readouterr().err
    (tmp_path / "columns.txt").write_text("\ufeff" + NAMED.replace(",", "\r\n"), encoding="utf-8")
    assert contents(opened(OTHER))[0] == FIRST
    assert contents(opened("time,a/effort\n1500,2\n"))[0][0] == 1500


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ("time=t,effort=torque*", "no header row with the columns 't' and 'torque.'"),
        ("time=t,effort=tau*,position=pos*", "'pos1' is missing"),
        ("time=t,effort=tau*,position=tau*", "'tau1' is named for two things"),
        ("time=t,effort=tau*,joints=a", "2 effort columns need as many"),
        ("time=t,effort=tau*,time_unit=min", "time_unit must be"),
        ("time=t,torque=tau*", "cannot use 'torque=tau.'"),
        ("time=1,effort=2-3,position=4", "for each signal alike"),
        ("time=1,effort=20-21", "no row has numbers"),
        ("", "no column is named"),
    ],
)
def test_a_description_that_does_not_fit_names_the_cause(opened, named, cause):
    with pytest.raises(InputError, match=cause):
        opened(OTHER, named)


def test_a_log_that_lacks_one_joints_position_is_refused(opened):
    with pytest.raises(InputError, match=r"run.csv: column 'state.q\[3\]' is missing"):
        opened(FRANKA_LOG.replace("state.q[3]", "other"))


def test_a_log_that_lacks_one_joints_effort_does_not_shift_the_names(opened):
    with pytest.raises(InputError, match="6 effort columns need as many joint names"):
        opened(FRANKA_LOG.replace("state.tau_J[3]", "other"))
