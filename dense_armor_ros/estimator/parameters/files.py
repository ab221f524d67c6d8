"""Parameter files in ROS's YAML layout, and `NAME=VALUE` as typed on a command line."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import yaml

from ..atomic import replacing
from ..errors import InputError
from . import GUARD_SCHEMA, SCHEMA, Parameter, check_parameters, find_parameter, ros_yaml
from .ros_yaml import Entry, in_force

NODE_NAME = "state_estimator"
GUARD_NAME = "guard"
MAX_FILE_CHARACTERS = 1_000_000
MAX_ENTRIES = 20_000
MAX_SECTIONS = 500

_SECTION = "ros__parameters"
_BUILT_INTO_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")

_Sections = dict[str, dict[str, list[Entry]]]


def is_built_into_ros(name: str) -> bool:
    """Whether every ROS node has this parameter, so that it is no misspelling of ours."""
    return name.partition(".")[0] in _BUILT_INTO_ROS


def read_parameter_file(
    path: str | os.PathLike[str], warnings: list[str] | None = None
) -> dict[str, Any]:
    """The parameters that ROS takes from a file, dotted and checked. The node may have any name.

    The guard's are left out. A value that ROS passes over in silence is added to `warnings`.
    """
    with _reading(path) as sections:
        if warnings is not None:
            warnings += [f"{path}, {message}" for message in _passed_over(sections)]
        values = _our_values(sections)
        return {name: as_typed(name, values[name]) for name in values if name not in GUARD_SCHEMA}


def guard_names_in(path: str | os.PathLike[str]) -> set[str]:
    """The guard's parameters that a file sets, for whichever node."""
    with _reading(path) as sections:
        return {name for section in sections.values() for name in section if name in GUARD_SCHEMA}


@contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[_Sections]:
    """A file's sections. Any error in the block gets the file's name."""
    try:
        with open(os.path.expanduser(path), encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_CHARACTERS + 1)
        if len(text) > MAX_FILE_CHARACTERS:
            raise InputError(f"a parameter file holds at most {MAX_FILE_CHARACTERS:,} characters")
        yield _sections(text)
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply to be a parameter file") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None


def parse_assignment(text: str) -> tuple[str, Any]:
    """The name and checked value in `NAME=VALUE`. A list is `[a, b]` or `a,b`."""
    name, equals, typed = text.partition("=")
    if not equals:
        raise InputError(f"{text!r} is not NAME=VALUE, such as contact.threshold=6")
    # ROS's own command line spells it NAME:=VALUE.
    name, typed = name.removesuffix(":").strip(), typed.strip()
    return name, as_typed(name, typed.strip("'\""))


def write_parameter_file(
    path: str | os.PathLike[str], values: Mapping[str, Any], comment: str = ""
) -> None:
    """Write a file that both the node and `read_parameter_file` accept."""
    plain = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in check_parameters(values).items()
    }
    with replacing(path, "w", encoding="utf-8") as file:
        file.writelines(f"# {line}".rstrip() + "\n" for line in comment.splitlines())
        ros_yaml.dump({"/**": {_SECTION: plain}}, file)


def as_typed(name: str, value: Any, schema: Mapping[str, Parameter] = SCHEMA) -> Any:
    """The checked value. Text where a list belongs is split at its commas.

    ROS sends a list as text when it lacks brackets, or mixes 2 and 2.5.
    """
    parameter = find_parameter(name, schema)
    if isinstance(value, str) and parameter.item is not None:
        value = [item.strip(" '\"") for item in value.strip("[]").split(",")]
    return parameter.check(value)


def _sections(text: str) -> _Sections:
    """Entries by node and dotted name. Those outside any `ros__parameters` go under ""."""
    sections: _Sections = {}
    # Counted, since a few lines of YAML aliases can stand for billions of entries.
    for count, entry in enumerate(ros_yaml.entries(text)):
        if count >= MAX_ENTRIES:
            raise InputError(f"a parameter file holds at most {MAX_ENTRIES:,} entries")
        keys = entry.keys
        if "ros_parameters" in keys:
            raise InputError(f"'ros_parameters' needs two underscores: {_SECTION!r}")
        start = keys.index(_SECTION) + 1 if _SECTION in keys else 0
        node, name = "/".join(keys[: max(start - 1, 0)]), ".".join(keys[start:])
        # A group whose lines are all commented out reads as a name without a value.
        empty_group = entry.value is None and any(known.startswith(f"{name}.") for known in SCHEMA)
        section = sections.setdefault(node, {})
        if len(sections) > MAX_SECTIONS:
            raise InputError(f"a parameter file holds at most {MAX_SECTIONS} nodes' sections")
        if name and not empty_group and not is_built_into_ros(name):
            section.setdefault(name, []).append(entry._replace(keys=keys[start:]))
    return sections


def _passed_over(sections: _Sections) -> Iterator[str]:
    for section in sections.values():
        for name, repeats in section.items():
            kept, last = in_force(repeats), repeats[-1]
            if name in SCHEMA and kept is not last and kept.value != last.value:
                yield (
                    f"line {last.line}: {name} has no effect, since ROS keeps the value of line "
                    f"{kept.line}; remove one of them"
                )


def _our_values(sections: _Sections) -> dict[str, Any]:
    """What our node would be given, by a file that may configure a whole robot."""
    likely = [node for node in sections if sections[node].keys() & (SCHEMA.keys() - {"joints"})]
    wildcards = [node for node in sections if not node or node.endswith("*")]
    ours = [node for node in sections if node.rpartition("/")[2] == NODE_NAME]
    ours = ours or [node for node in likely if node not in wildcards]
    ours += [node for node in wildcards if node in likely]
    ours = ours or [node for node in wildcards if "joints" in sections[node]]
    ours = ours or (list(sections) if len(sections) == 1 else wildcards)
    if sections and not ours:
        raise InputError(f"it has no section for {NODE_NAME} or /**, only {', '.join(sections)}")

    names = {node: _example(node) for node in ours}
    # A section that also covers another's node, as /** does, stands for no node of its own.
    distinct = set(names.values())
    ours = [n for n in ours if not any(_covers(n, name) for name in distinct - {names[n]})] or ours
    found: dict[str, Any] = {}
    for node in ours:
        # As in ROS, of two sections the one that begins later wins.
        chosen = (section for key, section in sections.items() if _covers(key, names[node]))
        values = {name: in_force(repeats).value for one in chosen for name, repeats in one.items()}
        if node != ours[0] and repr(sorted(values.items())) != repr(sorted(found.items())):
            raise InputError(
                f"it sets {ours[0]} and {node} differently; keep one of them in a copy"
            )
        found = values
    return found


def _absolute(key: str) -> str:
    return re.sub("/+", "/", f"/{key or '**'}")


def _example(key: str) -> str:
    """The full name of a node that a section with this key is for."""
    return re.sub(r"\*+$", NODE_NAME, _absolute(key)).replace("/**", "").replace("*", "any")


def _covers(key: str, node: str) -> bool:
    """As in rclpy, `/*` stands for one part of a node's full name, and `/**` for any number."""
    if key and "*" not in key:
        return _absolute(key) == node
    pattern = re.sub(r"(/\\\*\\\*)+", "(/[^/]+)*", re.escape(_absolute(key)))
    return bool(re.fullmatch(pattern.replace(r"\*", "[^/]+"), node))
