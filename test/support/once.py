"""Files that are slow to make, such as trained models: made once a run, for all its workers."""

import fcntl
import os
from pathlib import Path

FOLDER_VARIABLE = "DENSE_ARMOR_ROS_TEST_FILES"


def made_once(name, make):
    """The path of a file that `make(path)` writes. Treat it as read-only."""
    path = Path(os.environ[FOLDER_VARIABLE], name)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make(path)
    return path
