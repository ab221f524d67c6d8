"""YAML as ROS reads a parameter file, after `rcl_yaml_param_parser/src/parse.c`.

ROS takes the entries one by one, so a key may appear twice, and it types values by its own rules.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

import yaml

from ..errors import InputError

_TAG = "tag:yaml.org,2002:"
_PLAIN_SCALARS = {
    "bool": "y|Y|yes|Yes|YES|n|N|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF",
    "int": "[-+]?(0x[0-9a-fA-F]+|0[0-7]*|[1-9][0-9]*)",
    "float": r"(?i:[-+]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|\.?inf|infinity|nan)|\.nan)",
    # ROS has neither of these, but files that are only used offline may.
    "null": "|~|null|Null|NULL",
    "merge": "<<",
}
_TYPES = (bool, int, float, str)


class Entry(NamedTuple):
    """One value, with the keys that lead to it. An empty group's value is `None`."""

    keys: tuple[str, ...]
    value: Any
    line: int


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}
    bool_values = {**yaml.SafeLoader.bool_values, "y": True, "n": False}

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """What `<<` brings in gives way to the mapping's own keys, and is not merged with them."""
        own = [pair for pair in node.value if pair[0].tag != f"{_TAG}merge"]
        super().flatten_mapping(node)
        merged = {str(pair[0].value): pair for pair in node.value[: len(node.value) - len(own)]}
        for key, _ in own:
            merged.pop(str(key.value), None)
        node.value = [*merged.values(), *own]


class _Dumper(yaml.SafeDumper):
    """Quotes text that either YAML or ROS would take for another type, such as a joint `y`."""


for _name, _pattern in _PLAIN_SCALARS.items():
    for _class in (_Loader, _Dumper):
        _class.add_implicit_resolver(_TAG + _name, re.compile(rf"(?:{_pattern})\Z"), None)


def entries(text: str) -> Iterator[Entry]:
    """Every value of every document, in the order of the text."""
    loader = _Loader(text)
    while loader.check_node():
        document = loader.get_node()
        if isinstance(document, yaml.MappingNode):
            yield from _entries(loader, document, ())
        elif document is not None and document.tag != f"{_TAG}null":
            raise InputError("expected 'name: value' lines under '/**:' and 'ros__parameters:'")


def in_force(repeats: Sequence[Entry]) -> Entry:
    """Which of the entries for one parameter ROS uses. Their keys start within the section.

    ROS stores an entry in a group as a new parameter, which hides the earlier ones. An entry
    outside any group goes into the first of them, which keeps its last value of each type and uses
    the first of: truth value, whole number, decimal, text, lists of those. So 6 and then 7.5 is 6.
    """
    grouped = [entry for entry in repeats[1:] if len(entry.keys) > 1]
    return grouped[-1] if grouped else min(reversed(repeats), key=lambda entry: _rank(entry.value))


def dump(document: Mapping[str, Any], file: IO[str]) -> None:
    """Write what ROS and `entries` read back unchanged."""
    yaml.dump(document, file, _Dumper, sort_keys=False, allow_unicode=True)


def _entries(loader: _Loader, group: yaml.MappingNode, above: tuple[str, ...]) -> Iterator[Entry]:
    loader.flatten_mapping(group)
    for key, node in group.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"line {line}: a name must be text")
        keys = (*above, key.value)
        if isinstance(node, yaml.MappingNode) and node.value:
            yield from _entries(loader, node, keys)
        elif isinstance(node, yaml.SequenceNode):
            yield Entry(keys, _items(loader, node, f"line {line}: {key.value}"), line)
        else:
            value = None if isinstance(node, yaml.MappingNode) else loader.construct_object(node)
            yield Entry(keys, value, line)


def _items(loader: _Loader, sequence: yaml.SequenceNode, place: str) -> list[Any]:
    if sequence not in loader.constructed_objects:  # Aliases may repeat a long list many times.
        nodes = sequence.value
        if not all(isinstance(node, yaml.ScalarNode) for node in nodes):
            raise InputError(f"{place}: a list may hold only numbers or text")
        items = [loader.construct_object(node) for node in nodes]
        if any(isinstance(item, str) for item in items):
            # Among names, y is a name too.
            items = [None if node.tag == f"{_TAG}null" else node.value for node in nodes]
        loader.constructed_objects[sequence] = items
    return loader.constructed_objects[sequence]


def _rank(value: Any) -> tuple[bool, int]:
    first = next(iter(value), None) if isinstance(value, list) else value
    if type(first) not in _TYPES:
        return True, len(_TYPES)
    return isinstance(value, list), _TYPES.index(type(first))
