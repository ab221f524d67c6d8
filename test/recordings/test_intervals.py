import pytest

from dense_armor_ros.estimator import InputError
from dense_armor_ros.recordings import open_recording


@pytest.fixture
def labelled(tmp_path):
    """Six samples 0.1 s apart, whose own labels must give way."""
    rows = "".join(f"1700000000.{i + 3},1,own\n" for i in range(6))
    (tmp_path / "run.csv").write_text(f"time,a/effort,label\n{rows}")

    def with_intervals(text):
        (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
        return open_recording(tmp_path / "run.csv", labels=tmp_path / "labels.csv")

    return with_intervals


def initials(recording):
    return "".join(label[0] if label else "-" for _, label in recording)


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n0.1,0.3,contact\n0.5,9,push\n",
        "0.5,9,push\n0.1,0.3,contact\n",
        "\ufeffMy touches\n\nLabel;Start (s);End (s);note\n Contact ;0,1;0,3;\npush;0,5;9;hard\n",
        "start,end,label\n0.1,0.25,contact\n0.2,0.3,contact\n\n# later\n0.5,inf,push",
        "start,duration,label\n0.1,0.2,contact\n0.5,9,push\n",
        "start_ms,end_ms,label\n100,300,contact\n500,9000,push\n",
        "# Start time (ms); Length (s); Class\n100;0,2;contact\n500;9;push\n",
        "startNs,stopNs,what\n100000000,300000000,contact\n5e8,9e9,push\n",
        "type,t_end,t_start,duration,label\nx,0.3,0.1,7,contact\nx,9,0.5,7,push\n",
        "Start and end of each event\nstart,end,label\n0.1,0.3,contact\n0.5,9,push\n",
        "start,end,label\n0.1,0.3,contact\nstart,end,label\n0.5,9,push\n",
        "My touches\n# run 3, day 2\n0.1,0.3,contact,\n0.5,9,push,\n",
        "start end label\n0,1 0,3 contact\n0,5 9 push\n",
    ],
)
def test_time_outside_the_listed_touches_is_free(labelled, text):
    assert initials(labelled(text)) == "fccffp"


def test_time_outside_is_unlabelled_once_free_is_listed_too(labelled):
    assert initials(labelled("start,end,label\n0,0.2,free\n0.2,0.4,contact\n")) == "ffcc--"


def test_an_empty_label_marks_time_as_unlabelled(labelled):
    assert initials(labelled("start,end,label\n0,0.2,\n0.4,0.5,contact\n")) == "--ffcf"


@pytest.mark.parametrize(
    ("rows", "warning"), [("", "no intervals"), ("0,0.1,a\n70,71,a\n", "line 3: starts at 70 s")]
)
def test_doubtful_intervals_give_a_warning(labelled, rows, warning):
    recording = labelled(f"start,end,label\n{rows}")
    assert initials(recording)[1:] == "fffff"
    assert warning in recording.warnings[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0.3,0.1,a", "line 2: the end, 0.1, is not after the start"),
        ("0:01,0:02,a", "line 2: '0:01' is not a number"),
        ("-1,2,a", "line 2: '-1' is not a number of seconds"),
        ("0,1", "line 2: 2 cells"),
        ("0,1,a\n0.2,0.3,b", "line 3: overlaps line 2"),
        ("1700000000.4,1700000000.6,a", "line 2: .*from the recording's start"),
    ],
)
def test_bad_intervals_name_their_line(labelled, rows, cause):
    with pytest.raises(InputError, match=f"labels.csv: {cause}"):
        list(labelled(f"start,end,label\n{rows}\n"))


@pytest.mark.parametrize(
    "first",
    [
        "0:01,0:02,contact",
        "0.1,O.2,contact",
        "0.1,,contact",
        "0.1,0.2",
        "0.1,0.2,contact,hard",
        "0.1 0.2 contact",
        "0.1-0.2,contact",
        "Anfang,Dauer,Art",
        "start,end,duration",
        "Times in ms",
        "# t0 (ms), t1 (ms), what",
        "start_frame,end_frame,label",
        "start_ms,end,label",
        "start (min),end (min),label",
    ],
)
def test_a_first_row_that_is_neither_header_nor_interval_is_refused_by_line(labelled, first):
    with pytest.raises(InputError, match="labels.csv: line 2: "):
        labelled(f"\n{first}\n0.3,0.4,contact\n")


def test_milliseconds_that_may_have_a_thousands_point_are_refused(labelled):
    with pytest.raises(InputError, match="line 2: '1.500' is ambiguous"):
        labelled("start_ms;end_ms;label\n1.500;2.250;contact\n")


def test_an_interval_may_start_where_the_last_ones_duration_ends(labelled):
    assert initials(labelled("start,duration,label\n0.1,0.2,a\n0.3,0.1,b\n")) == "faabff"


def test_labels_that_differ_only_in_normalisation_are_one(labelled):
    recording = labelled("0,0.4,pouss\u00e9\n0.2,9,pousse\u0301\n")
    assert {label for _, label in recording} == {"pouss\u00e9"}


def test_a_missing_file_is_named(labelled, tmp_path):
    with pytest.raises(InputError, match="absent.csv: cannot read"):
        open_recording(tmp_path / "run.csv", labels=tmp_path / "absent.csv")
