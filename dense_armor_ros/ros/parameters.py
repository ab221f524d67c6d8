"""The parameter schema as ROS parameters, which accept values as people type them."""

import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.node import Node
from rclpy.parameter import Parameter as RosParameter

from ..estimator.errors import InputError
from ..estimator.parameters import GUARD_SCHEMA, SCHEMA, Parameter, find_parameter
from ..estimator.parameters.files import (
    as_typed,
    is_built_into_ros,
    parse_assignment,
    read_parameter_file,
)

_Type = RosParameter.Type
_SCALARS = {bool: _Type.BOOL, int: _Type.INTEGER, float: _Type.DOUBLE, str: _Type.STRING}
_ARRAYS = {int: _Type.INTEGER_ARRAY, float: _Type.DOUBLE_ARRAY, str: _Type.STRING_ARRAY}
_USE_SIM_TIME = Parameter("use_sim_time", False, "ROS's own.")


class SchemaNode(Node):
    """A node with the schema's parameters. A subclass gives them effect in `apply`."""

    schema = SCHEMA

    def __init__(self, name: str, assignments: Sequence[str] = ()) -> None:
        """Each `NAME=VALUE` beats all of ROS's arguments, whatever a file is keyed by."""
        try:
            super().__init__(name, parameter_overrides=[_assigned(one) for one in assignments])
        except InvalidParameterTypeException as error:  # One of ROS's own, such as use_sim_time.
            raise InputError(str(error)) from None
        self._assigned = {one.partition("=")[0] for one in assignments}
        self.given: dict[str, Any] = {}
        """What the user set, at the start or since. A model's own values apply to the rest."""
        for key, parameter in self._parameter_overrides.items():
            if key in self.schema:
                self.given[key] = as_typed(key, parameter.value, self.schema)

    def names_in(self, path: str) -> set[str]:
        """This kind of node's parameters that a file sets."""
        return set(read_parameter_file(path))

    def check(self, changes: Mapping[str, Any]) -> None:
        """Raise `InputError` unless the changes fit each other and the rest."""
        raise NotImplementedError

    def apply(self, changes: Mapping[str, Any]) -> None:
        """Give checked changes effect."""
        raise NotImplementedError

    def unused_settings(self, ros_args: Sequence[str]) -> Iterator[str]:
        """A warning for each thing given at the start that ROS would ignore in silence."""
        for name in self._parameter_overrides:
            if name.startswith("qos_overrides.") and self.schema is SCHEMA:
                yield f"ignoring {name}; set input.reliable and input.queue_size instead"
            # A file keyed by /** gives each of our two nodes the other's parameters too.
            elif not is_built_into_ros(name):
                try:
                    find_parameter(name, SCHEMA | GUARD_SCHEMA)
                except InputError as error:
                    yield f"ignoring {error}"
        for path in (value for flag, value in pairwise(ros_args) if flag == "--params-file"):
            try:
                unused = self.names_in(path) - self.given.keys()
            except InputError:
                continue  # What ROS did take from it has been checked on its own.
            if unused:
                names = textwrap.shorten(", ".join(sorted(unused)), 100, placeholder=" ...")
                yield (
                    f"{path} is keyed by another node's name, so its {names} had no effect; "
                    f"key it by /** or {self.get_fully_qualified_name()}"
                )
        yield from self._outranked(ros_args)

    def _outranked(self, ros_args: Sequence[str]) -> Iterator[str]:
        """In ROS the last word does not always win: see `ros_yaml.in_force`."""
        warnings: list[str] = []
        last: dict[str, tuple[str, Any]] = {}
        for flag, text in pairwise(ros_args):
            with suppress(InputError):
                if flag == "--params-file":
                    values = read_parameter_file(text, warnings)
                    last.update((name, (text, value)) for name, value in values.items())
                elif flag in ("-p", "--param"):
                    name, value = parse_assignment(text)
                    last[name] = text, value
        yield from warnings
        for name, (source, value) in last.items():
            if name not in self._assigned and self.given.get(name, value) != value:
                yield (
                    f"{name} is {self.given[name]!r}, not {value!r} as in {source}: ROS prefers an "
                    "earlier setting of another type, section or nesting; keep one of them"
                )

    def show(self, values: Mapping[str, Any]) -> None:
        """Make ROS report these values, declaring the parameters the first time."""
        for name, value in values.items():
            parameter = _typed(self.schema[name], value)
            if not self.has_parameter(name):
                first = parameter.type_ if value == () else parameter.value
                descriptor = _describe(self.schema[name])
                self.declare_parameter(name, first, descriptor, ignore_override=True)
            # rclpy has no public way to declare an empty list, or to update a read-only value.
            self._parameters[name] = parameter

    def set_parameters_atomically(self, parameter_list: list[RosParameter]) -> SetParametersResult:
        """Both parameter services end here. Humble has no callback that may convert a value."""
        accepted = [one for one in parameter_list if is_built_into_ros(one.name)]
        changes = {}
        try:
            for one in parameter_list:
                if is_built_into_ros(one.name):
                    continue
                value = as_typed(one.name, one.value, self.schema)
                typed = _typed(self.schema[one.name], value)
                if not self.schema[one.name].read_only:
                    changes[one.name] = value
                    accepted.append(typed)
                # `ros2 param load` sets every parameter of a dump, the read-only ones too.
                elif typed.value != self.get_parameter(one.name).value:
                    raise InputError(f"{one.name} is read-only; restart the node to change it")
            self.check(changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if not accepted:
            return SetParametersResult(successful=True)
        result = super().set_parameters_atomically(accepted)
        if result.successful and changes:
            self.given.update(changes)
            self.apply(changes)
        return result


def _assigned(text: str) -> RosParameter:
    name, _, value = text.partition("=")
    if name == _USE_SIM_TIME.name:
        return _typed(_USE_SIM_TIME, _USE_SIM_TIME.check(value))
    name, value = parse_assignment(text)
    return _typed(SCHEMA[name], value)


def _typed(parameter: Parameter, value: Any) -> RosParameter:
    if parameter.item is None:
        return RosParameter(parameter.name, _SCALARS[type(parameter.default)], value)
    return RosParameter(parameter.name, _ARRAYS[parameter.item], list(value))


def _describe(parameter: Parameter) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=parameter.description, read_only=parameter.read_only
    )
    if parameter.choices:
        descriptor.additional_constraints = f"One of: {', '.join(parameter.choices)}"
    low, high, kind = parameter.minimum, parameter.maximum, type(parameter.default)
    if low is not None and kind is int:
        top = sys.maxsize if high is None else int(high)
        descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=top)]
    elif low is not None and kind is float:
        bounds = FloatingPointRange(
            from_value=float(low), to_value=sys.float_info.max if high is None else float(high)
        )
        descriptor.floating_point_range = [bounds]
    return descriptor
