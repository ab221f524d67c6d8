"""Parameter files in ROS's YAML layout, and `NAME=VALUE` as typed on a command line."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from ..atomic import replacing
from ..errors import InputError
from . import SCHEMA, check_parameters

NODE_NAME = "state_estimator"
MAX_FILE_CHARACTERS = 1_000_000
MAX_ENTRIES = 20_000

_SECTION = "ros__parameters"
_BUILT_INTO_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")


def is_built_into_ros(name: str) -> bool:
    """Whether every ROS node has this parameter, so that it is no misspelling of ours."""
    return name.partition(".")[0] in _BUILT_INTO_ROS


def read_parameter_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The parameters that a file sets, dotted and checked. The node may have any name."""
    try:
        with open(os.path.expanduser(path), encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_CHARACTERS + 1)
        if len(text) > MAX_FILE_CHARACTERS:
            raise InputError(f"a parameter file holds at most {MAX_FILE_CHARACTERS:,} characters")
        return check_parameters(_our_values(_sections(yaml.safe_load(text))))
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
    value: str | list[str] = typed.strip("'\"")
    if name in SCHEMA and SCHEMA[name].item is not None:
        value = [item.strip(" '\"") for item in typed.strip("[]").split(",")]
    return name, check_parameters({name: value})[name]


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
        yaml.safe_dump({"/**": {_SECTION: plain}}, file, sort_keys=False, allow_unicode=True)


def _leaves(tree: Mapping[Any, Any]) -> Iterator[tuple[list[str], Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping) and value:
            yield from (([str(key), *keys], leaf) for keys, leaf in _leaves(value))
        else:
            yield [str(key)], value


def _sections(document: Any) -> dict[str, dict[str, Any]]:
    """Dotted values by node name. Values outside any `ros__parameters` go under ""."""
    if not isinstance(document, Mapping | None):
        raise InputError("expected 'name: value' lines under '/**:' and 'ros__parameters:'")
    sections: dict[str, dict[str, Any]] = {}
    # Counted, since a few lines of YAML aliases can stand for billions of entries.
    for count, (keys, value) in enumerate(_leaves(document or {})):
        if count >= MAX_ENTRIES:
            raise InputError(f"a parameter file holds at most {MAX_ENTRIES:,} entries")
        if "ros_parameters" in keys:
            raise InputError(f"'ros_parameters' needs two underscores: {_SECTION!r}")
        start = keys.index(_SECTION) + 1 if _SECTION in keys else 0
        node, name = "/".join(keys[: max(start - 1, 0)]), ".".join(keys[start:])
        if isinstance(value, list) and any(isinstance(item, list | dict) for item in value):
            raise InputError(f"{name}: a list may hold only numbers or text")
        # A group whose lines are all commented out reads as a name without a value.
        empty_group = value in (None, {}) and any(known.startswith(f"{name}.") for known in SCHEMA)
        values = sections.setdefault(node, {})
        if name and not empty_group and not is_built_into_ros(name):
            values[name] = value
    return sections


def _our_values(sections: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Merge the wildcard sections with our node's, in a file that may configure a whole robot."""
    shared = [node for node in sections if not node or node.endswith("*")]
    named = [node for node in sections if node not in shared]
    ours = [node for node in named if node.rpartition("/")[2] == NODE_NAME]
    if not ours and len(sections) == 1:
        ours = named
    elif not ours:
        ours = [node for node in named if sections[node].keys() & (SCHEMA.keys() - {"joints"})]
    if len({repr(sorted(sections[node].items())) for node in ours}) > 1:
        raise InputError(f"it sets {' and '.join(ours)} differently; keep one of them in a copy")
    if named and not ours and not shared:
        raise InputError(f"it has no section for {NODE_NAME} or /**, only {', '.join(named)}")
    # As in ROS, the later section wins.
    chosen = (values for node, values in sections.items() if node in (*shared, *ours))
    return {name: value for values in chosen for name, value in values.items()}
