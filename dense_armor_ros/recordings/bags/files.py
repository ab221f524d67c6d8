"""Which files make up a bag."""

import re
from pathlib import Path, PurePath

import yaml

from ...estimator.errors import InputError

_METADATA = "metadata.yaml"
_STORAGE = re.compile(r"(.*?)(?:_(\d+))?\.(db3|mcap|bag|bag\.active)(\.zstd?)?", re.IGNORECASE)


def is_bag(path: Path) -> bool:
    """Whether the name is that of a bag or of one of its files."""
    return path.is_dir() or path.name == _METADATA or bool(_STORAGE.fullmatch(path.name))


def storage_files(path: Path, warnings: list[str]) -> list[Path]:
    """The files that hold the messages, in the order in which they were recorded."""
    if path.is_file() and path.name != _METADATA:
        return [path]
    folder = path if path.is_dir() else path.parent
    names = {file.name for file in folder.iterdir() if file.is_file()}
    # A crash while compressing leaves the whole file beside a partial copy.
    parts = [
        match
        for match in map(_STORAGE.fullmatch, sorted(names))
        if match and not match[0].startswith(".") and not (match[4] and _plain(match[0]) in names)
    ]
    if not parts:
        raise InputError(f"{path}: not a bag: no .db3, .mcap or .bag file in this folder")

    listed = _listed_files(folder / _METADATA)
    found = {_plain(part[0]): folder / part[0] for part in parts}
    if found.keys() & listed:
        for name in listed:
            if name not in found:
                warnings.append(f"{path}: {name} is missing; using the other files")
        return [found[name] for name in listed if name in found]

    # ROS 1 puts the time of day into the name of each part.
    stems = {re.sub(r"\d{4}(-\d\d){5}$", "", part[1]) for part in parts}
    if len(parts) > 1 and (len(stems) > 1 or len({part[2] for part in parts}) < len(parts)):
        choices = ", ".join(part[0] for part in parts)
        raise InputError(f"{path}: holds several recordings; name one of {choices}")
    return [folder / part[0] for part in sorted(parts, key=lambda part: int(part[2] or 0))]


def _plain(name: str) -> str:
    return re.sub(r"\.zstd?$", "", name)


def _listed_files(metadata: Path) -> list[str]:
    """All else in the metadata varies with the distribution, and the files themselves tell it."""
    try:
        information = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]
        return [_plain(PurePath(name).name) for name in information["relative_file_paths"]]
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return []
