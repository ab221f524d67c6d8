"""Writes labelled samples in every form that a recording takes. Bags are written by rosbags."""

import csv
import gzip
import shutil
from functools import cache

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

JOINT_STATE = "sensor_msgs/msg/JointState"
BOOL = "std_msgs/msg/Bool"
STRING = "std_msgs/msg/String"
FIELDS = ("position", "velocity", "effort")

_typestore = cache(get_typestore)
_SQLITE, _MCAP = rosbag2.StoragePlugin.SQLITE3, rosbag2.StoragePlugin.MCAP
_MODE = rosbag2.CompressionMode
_ROS2_FORMS = {
    "sqlite": (_SQLITE, _MODE.NONE),
    "sqlite_zstd_file": (_SQLITE, _MODE.FILE),
    "sqlite_zstd_message": (_SQLITE, _MODE.MESSAGE),
    "mcap": (_MCAP, _MODE.NONE),
    "mcap_zstd_file": (_MCAP, _MODE.FILE),
    "mcap_zstd_message": (_MCAP, _MODE.MESSAGE),
    "mcap_zstd_chunk": (_MCAP, _MODE.STORAGE),
}
BAG_FORMS = (*_ROS2_FORMS, "split", "ros1", "ros1_bz2", "ros1_lz4")


def write_csv(path, labelled):
    names = labelled[0][0].names
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "wt", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["time", *(f"{n}/{f}" for f in FIELDS for n in names), "label", "payload"])
        for s, label in labelled:
            writer.writerow([s.time, *s.position, *s.velocity, *s.effort, label, s.payload])
    return path


def as_messages(labelled):
    """(topic, seconds, content) with each label and payload written after its first sample."""
    messages, last = [], {}
    for sample, label in labelled:
        messages.append(("/joint_states", sample.time, sample))
        for topic, text in (("/label", label or ""), ("/state_estimator/payload", sample.payload)):
            if text is not None and text != last.get(topic):
                messages.append((topic, sample.time, text))
                last[topic] = text
    return messages


def write_bag(folder, messages, form="sqlite"):
    """Content is a sample, text, bool, or bytes to pass off as a joint state. Returns the path."""
    if form == "split":
        return _write_split(folder, messages)
    is_ros1 = form.startswith("ros1")
    if is_ros1:
        path = folder / "run.bag"
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = 20_000
        if form != "ros1":
            writer.set_compression(writer.CompressionFormat[form[5:].upper()])
    else:
        path = folder / "run"
        plugin, mode = _ROS2_FORMS[form]
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    store = _typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    serialize = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    connections = {}
    with writer:
        for topic, seconds, content in messages:
            kind = {str: STRING, bool: BOOL}.get(type(content), JOINT_STATE)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            if not isinstance(content, bytes):
                content = serialize(_message(store.types, content, is_ros1), kind)
            writer.write(connections[topic], round(seconds * 1e9), content)
    return path


def _message(types, content, is_ros1):
    if isinstance(content, str | bool):
        return types[STRING if isinstance(content, str) else BOOL](content)
    stamp = types["builtin_interfaces/msg/Time"](*divmod(round(content.time * 1e9), 10**9))
    header = types["std_msgs/msg/Header"](*[0] * is_ros1, stamp, "")
    arrays = (np.array(getattr(content, field) or [], dtype=float) for field in FIELDS)
    return types[JOINT_STATE](header, list(content.names), *arrays)


def _write_split(folder, messages):
    """Twelve files, so that the alphabetical order is wrong."""
    path = folder / "run"
    path.mkdir()
    size = -(-len(messages) // 12)
    for i in range(12):
        part = write_bag(path, messages[i * size : (i + 1) * size])
        (part / "run.db3").rename(path / f"run_{i}.db3")
        shutil.rmtree(part)
    files = "".join(f"    - run/run_{i}.db3\n" for i in range(12))
    (path / "metadata.yaml").write_text(
        f"rosbag2_bagfile_information:\n  version: 3\n  relative_file_paths:\n{files}"
    )
    return path


def contents(recording):
    """What a recording yields, as plain values to compare."""
    return [
        (s.time, list(s.names), *(_plain(getattr(s, f)) for f in FIELDS), s.payload, label)
        for s, label in recording
    ]


def _plain(values):
    return None if values is None else [float(value) for value in values]
