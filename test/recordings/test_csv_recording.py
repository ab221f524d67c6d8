import gzip
from math import isnan

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.stored import contents

from dense_armor_ros.estimator import InputError
from dense_armor_ros.estimator.intake import Intake
from dense_armor_ros.recordings import open_recording

CLEAN = """\
time,Red/1/position,b/position,Red/1/effort,b/effort,label
0.5,0.25,-1.5,1234.5,2,free
0.51,0.5,-1.25,-3.5,1e-3,contact
0.52,0.75,-1,4,2.125,
"""
EXPECTED = [
    (0.5, ["Red/1", "b"], [0.25, -1.5], None, [1234.5, 2.0], None, "free"),
    (0.51, ["Red/1", "b"], [0.5, -1.25], None, [-3.5, 0.001], None, "contact"),
    (0.52, ["Red/1", "b"], [0.75, -1.0], None, [4.0, 2.125], None, None),
]
HEADER, *ROWS = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def opened(tmp_path):
    def open_text(text, **options):
        path = tmp_path / "run.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return open_recording(path, **options)

    return open_text


def lines(*rows):
    return "\n".join(rows) + "\n"


EXPORTS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "quoted decimal commas": lines(*('"' + r.replace(";", '","') + '"' for r in GERMAN.split())),
    "both marks": GERMAN.replace("0,25", "0.25"),
    "letter case": CLEAN.replace("time", "TIME")
    .replace("b/position", "B/Position")
    .replace("free", "Free"),
    "units in titles": CLEAN.replace("time", "time (s)").replace("effort", "effort [Nm]"),
    "titles": lines("sep=;", "Time, position/effort of run 3", "") + GERMAN,
    "row of units": lines(HEADER, "s,rad,rad,Nm,Nm,", *ROWS),
    "blank rows": lines("", HEADER, ROWS[0], "", ",,,,,", "# paused, 3", *ROWS[1:], ""),
    "joined files": lines(HEADER, ROWS[0], HEADER, *ROWS[1:]),
    "numpy's header": "# " + CLEAN,
    "index column": lines(f",{HEADER}", *(f"{i},{row}" for i, row in enumerate(ROWS))),
    "trailing separators": lines(HEADER, *(f"{row}," for row in ROWS)),
    "trimmed last cell": CLEAN.rstrip(",\n"),
    "unknown label": CLEAN.replace("2.125,", "2.125,unknown"),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_a_file_as_people_export_it_reads_like_a_clean_one(opened, export):
    recording = opened(EXPORTS[export])
    assert contents(recording) == EXPECTED
    assert recording.labelled and recording.topic is None and not recording.warnings


def test_columns_may_come_in_any_order_and_only_time_and_efforts_are_needed(opened):
    recording = opened("b/effort,payload,a/velocity,time,a/effort\n1,cup ,2,3,4\n1,,2,4,4\n")
    (first, _), (second, _) = recording
    assert (first.time, first.names, first.effort, first.position) == (3, ("b", "a"), [1, 4], None)
    assert isnan(first.velocity[0]) and first.velocity[1] == 2
    assert (first.payload, second.payload, recording.labelled) == ("cup", "", False)


def test_an_empty_label_column_is_no_labels(opened):
    assert not opened("time,a/effort,label\n0,1,\n").labelled


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("0.505,1,1,oops,1,free", "line 3: Red/1/effort: 'oops' is not a number"),
        ("#DIV/0!,1,1,1,1,free", "line 3: time: '#DIV/0!' is not a number"),
        ('0.505,1,1,"1,234",1,free', "line 3: Red/1/effort: '1,234' is ambiguous"),
        ("0.505,1,1", "line 3: 3 cells, but the header has 6"),
        ("0.505,1,1,1,1,1,free", "line 3: 7 cells"),
        ("0.505,1,1,NaN,1,free", None),
        ("0.505,,1,1,1,free", None),
        (",1,1,1,1,free", None),
    ],
)
def test_one_bad_row_is_one_sample_that_the_intake_skips(opened, row, warning):
    recording = opened(lines(HEADER, ROWS[0], row, *ROWS[1:]))
    intake = Intake()
    for sample, _ in recording:
        intake.accept(sample)
    assert (intake.accepted, intake.skipped.total()) == (3, 1)
    assert [warning in found for found in recording.warnings] == ([True] if warning else [])


def test_many_bad_rows_give_few_warnings(opened):
    recording = opened(CLEAN + "1,2\n" * 50)
    assert len(contents(recording)) == 53
    assert len(recording.warnings) == 4 and "50 malformed rows" in recording.warnings[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        (HEADER, "no rows below the header"),
        ("a,b\n1,2\n", "no header row with a time column and <joint>/effort"),
        ("t,a/effort\n1,2\n", "line 1: no 'time' column"),
        ("time,a/position\n1,2\n", "line 1: no <joint>/effort column"),
        ("time,a/effort,A/Effort\n1,2,3\n", "'A/Effort' appears twice"),
        ("time (ms),a/effort\n1,2\n", "must be in seconds"),
        ("time,a/effort\n1700000000000000000,2\n", "line 2: the time 1.7e.18 is not in seconds"),
        ("time,a/effort\n12:00:01,2\n", "line 2: time: '12:00:01' is not a number"),
        ("time,a/effort\n0,5,1,5\n", "line 2: 4 cells"),
        (CLEAN.replace("contact", '"contact'), "line 3: a quotation mark"),
        (CLEAN.replace("contact", '"a,b"'), "line 3: label 'a,b' contains a comma"),
        (CLEAN.replace("contact", "x" * 257), "line 3: .*257 characters"),
        (HEADER + "".join(f"\n{i},1,1,1,1,c{i}" for i in range(65)), "line 66: .*64 classes"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_the_file_the_place_and_the_cause(opened, text, cause):
    with pytest.raises(InputError, match=f"run.csv: .*{cause}"):
        list(opened(text))


def test_a_cut_off_gzip_file_gives_its_whole_rows_and_a_warning(tmp_path):
    data = gzip.compress(
        lines("time,a/effort", *(f"{i / 100},{i}.25" for i in range(20_000))).encode()
    )
    (tmp_path / "run.csv.gz").write_bytes(data[: len(data) // 2])
    recording = open_recording(tmp_path / "run.csv.gz")
    efforts = [sample.effort[0] for sample, _ in recording]
    assert len(efforts) > 5000 and efforts == [i + 0.25 for i in range(len(efforts))]
    assert "cut off" in recording.warnings[0]


@pytest.mark.parametrize(
    ("stamp_titles", "stamp_cells", "time"),
    [
        (["stamp"], "7.250000000,", 7.25),
        (["stamp/nanosec", "stamp/sec"], "250000000.0,7.0,", 7.25),
        ([], "", 9.0),
    ],
)
@pytest.mark.parametrize("first", ["__time", "time"])
def test_plotjugglers_export_gives_the_messages_behind_it(
    opened, first, stamp_titles, stamp_cells, time
):
    titles = ["Red/1/effort", "Red/1/position", "finger/effort", "finger/position"]
    titles += [f"header/{title}" for title in stamp_titles]
    recording = opened(
        lines(
            ",".join([first, *(f"/arm/joint_states/{title}" for title in titles), "/imu/x"]),
            f"9.000000,1.5,0.5,,,{stamp_cells}",
            f"9.001000,,,,,{',' * len(stamp_titles)}9.81",
            f"9.002000,,,3.0,0.04,{stamp_cells}",
        )
    )
    arm, finger = contents(recording)
    assert arm[:5] == (time, ["Red/1"], [0.5], None, [1.5])
    assert finger[1:5] == (["finger"], [0.04], None, [3.0])
    assert recording.topic == "/arm/joint_states" and not recording.warnings


def test_plotjugglers_file_for_one_topic_leaves_the_topic_out(opened):
    recording = opened(
        "time,Red/1/effort,finger/effort,header/stamp/nanosec,header/stamp/sec,header/frame_id\n"
        "9.000000,1.5,,250000000,7,base\n9.002000,,3,0,8,\n"
    )
    assert [(s.time, s.receipt_time, s.names, s.effort) for s, _ in recording] == [
        (7.25, 9.0, ["Red/1"], [1.5]),
        (8.0, 9.002, ["finger"], [3.0]),
    ]


@pytest.mark.parametrize("joint", ["/elbow", "left/elbow"])
def test_a_slash_in_a_joints_name_does_not_make_an_export(opened, joint):
    recording = opened(f"time,{joint}/effort,/imu/header/stamp\n0,1,5\n")
    assert contents(recording)[0][:2] == (0, [joint]) and recording.topic is None


def test_names_that_differ_only_in_normalisation_are_one(opened):
    rows = (f"{i},1,{name},{name}" for i, name in enumerate(["caf\u00e9", "cafe\u0301"]))
    recording = opened(lines("time,a/effort,label,payload", *rows))
    assert {row[5:] for row in contents(recording)} == {("caf\u00e9", "caf\u00e9")}


@pytest.mark.parametrize("first", ["__time", "time"])
def test_an_export_of_two_topics_needs_a_choice(opened, first):
    text = f"{first},/left/a/effort,/right/a/effort\n0,1,2\n"
    with pytest.raises(InputError, match="--topic: /left, /right"):
        opened(text)
    assert contents(opened(text, topic="/right")) == [(0, ["a"], None, None, [2], None, None)]


@given(st.text(',;\n\r".-e01 #x\0', max_size=60), st.sampled_from(["time", "__time"]))
def test_any_text_is_read_or_refused_by_name(tmp_path_factory, body, time):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(f"{time},/t/a/effort,label\n0,1,free\n{body}")
    try:
        assert contents(open_recording(path))[0][4] == [1.0]
    except InputError as error:
        assert str(error).startswith(f"{path}: line ")


@pytest.mark.parametrize(("step", "warned"), [(0.05, False), (1, True), (10, True)])
def test_a_time_that_looks_like_milliseconds_gets_a_warning(tmp_path, step, warned):
    path = tmp_path / "r.csv"
    path.write_text("time,a/effort\n" + "".join(f"{i * step},{i + 1}\n" for i in range(20)))
    assert any("milliseconds" in line for line in open_recording(path).warnings) == warned
