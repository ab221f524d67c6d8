import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.stored import contents

from dense_armor_ros.recordings import open_recording

ROW = "1700000000,250000000,,a,b,0.5,-1.5,0.0,1e-05,3.0,4.0\n"
SAMPLE = (1_700_000_000.25, ["a", "b"], [0.5, -1.5], [0.0, 1e-05], [3.0, 4.0], None, None)


def opened(folder, text):
    (folder / "echo.csv").write_text(text, encoding="utf-8")
    return open_recording(folder / "echo.csv")


@st.composite
def messages(draw):
    names = draw(st.lists(st.sampled_from(["a", "arm/b", "3rd"]), min_size=1, unique=True))
    full = st.lists(st.floats(allow_nan=False), min_size=len(names), max_size=len(names))
    return names, *(draw(st.just([]) | full) for _ in range(3))


@given(st.lists(messages(), min_size=1, max_size=4), st.sampled_from(["", "base_link"]))
def test_messages_of_any_shape_come_back_as_they_were_printed(tmp_path_factory, sent, frame):
    rows = (",".join(",".join(map(str, array)) for array in one) for one in sent)
    text = "".join(f"7,500000000,{frame},{row}\n" for row in rows)
    assert contents(opened(tmp_path_factory.mktemp("echo"), text)) == [
        (7.5, names, position or None, velocity or None, effort, None, None)
        for names, position, velocity, effort in sent
    ]


def test_the_commands_own_lines_are_passed_over(tmp_path):
    waiting = "WARNING: topic [/joint_states] does not appear to be published yet\n"
    lost = "A message was lost!!!\n\ttotal count change:1\n\ttotal count: 1---\n"
    recording = opened(tmp_path, waiting + ROW + lost + ROW)
    assert contents(recording) == [SAMPLE] * 2
    assert len(recording.warnings) == 2 and "lost messages" in recording.warnings[1]


@pytest.mark.parametrize("more", ["", "12,None,", "12,12,", "1,None,{'a': 'b', 'data': b'\\x01'},"])
def test_the_message_info_gives_the_receipt_time(tmp_path, more):
    recording = opened(tmp_path, f"1700000000400000000,1700000000500000000,{more}{ROW}")
    assert contents(recording) == [SAMPLE]
    assert [sample.receipt_time for sample, _ in recording] == [1_700_000_000.5]


@pytest.mark.parametrize("bad", [ROW[:-5], ROW[:-1] + ",5.0", ROW.replace("3.0", "x"), "17"])
def test_a_row_that_does_not_fit_its_names_is_skipped_by_line(tmp_path, bad):
    recording = opened(tmp_path, ROW + bad)
    assert [sample.names for sample, _ in recording] == [["a", "b"], ()]
    assert "line 2" in recording.warnings[1]
