"""Opens whatever a user names as a recording."""

import os
from pathlib import Path

from ..estimator.errors import InputError
from .bags.files import is_bag
from .csv_recording import open_csv
from .incidents import is_incident, with_mark
from .intervals import label_with_intervals
from .recording import Recording


def open_recording(
    path: str | os.PathLike[str],
    topic: str | None = None,
    label_topic: str | None = None,
    labels: str | os.PathLike[str] | None = None,
    *,
    own_labels: bool = True,
    columns: str | None = None,
) -> Recording:
    """Open a bag or a CSV file. `labels` is a file of intervals, which replace its own labels.

    Without `own_labels`, the recording's own are not read at all. `columns` names those of a
    table, as `--columns` does. Raises `InputError` on bad input, here or while it is read.
    """
    if labels is not None and label_topic is not None:
        raise InputError("give either --labels or --label-topic, not both")
    own_labels = own_labels and labels is None
    source = Path(os.path.expanduser(path))
    try:
        if not (source.is_file() or source.is_dir()):
            cause = "not a regular file" if source.exists() else "no such file or folder"
            raise InputError(f"{path}: {cause}")
        if is_bag(source):
            recording = _open_bag(source, topic, label_topic, own_labels)
        else:
            recording = open_csv(
                source, topic, own_labels, None if is_incident(source) else columns
            )
            recording = with_mark(recording) if own_labels else recording
            if label_topic is not None and not recording.labelled:
                raise InputError(
                    f"{path}: a CSV file has no label topic; give it a label column, or --labels"
                )
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot read: {error.strerror}") from error
    if labels is None:
        return recording
    return label_with_intervals(recording, Path(os.path.expanduser(labels)))


def _open_bag(
    path: Path, topic: str | None, label_topic: str | None, own_labels: bool
) -> Recording:
    try:
        from .bags.bag import open_bag
    except ImportError as error:
        raise InputError(
            f"{path}: reading bags needs the rosbags package ({error}); get it with "
            "'python3 -m pip install --upgrade rosbags'. CSV files work without it"
        ) from error
    return open_bag(path, topic, label_topic, own_labels)
