"""The parameter schema as ROS parameters, which accept values as people type them."""

import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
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
from ..estimator.parameters import SCHEMA, Parameter, check_parameters
from ..estimator.parameters.files import is_built_into_ros, parse_assignment, read_parameter_file

_Type = RosParameter.Type
_SCALARS = {bool: _Type.BOOL, int: _Type.INTEGER, float: _Type.DOUBLE, str: _Type.STRING}
_ARRAYS = {int: _Type.INTEGER_ARRAY, float: _Type.DOUBLE_ARRAY, str: _Type.STRING_ARRAY}


class SchemaNode(Node):
    """A node with the schema's parameters. A subclass gives them effect in `apply`."""

    def __init__(self, name: str) -> None:
        try:
            super().__init__(name)
        except InvalidParameterTypeException as error:  # One of ROS's own, such as use_sim_time.
            raise InputError(str(error)) from None
        self.given: dict[str, Any] = {}
        """What the user set, at the start or since. A model's own values apply to the rest."""
        for key, parameter in self._parameter_overrides.items():
            if key in SCHEMA:
                self.given[key] = _checked(key, parameter.value)

    def check(self, changes: Mapping[str, Any]) -> None:
        """Raise `InputError` unless the changes fit each other and the rest."""
        raise NotImplementedError

    def apply(self, changes: Mapping[str, Any]) -> None:
        """Give checked changes effect."""
        raise NotImplementedError

    def unused_settings(self, ros_args: Sequence[str]) -> Iterator[str]:
        """A warning for each thing given at the start that ROS would ignore in silence."""
        for name in self._parameter_overrides:
            if name not in SCHEMA and not is_built_into_ros(name):
                try:
                    check_parameters({name: None})
                except InputError as error:
                    yield f"ignoring {error}"
        for path in (value for flag, value in pairwise(ros_args) if flag == "--params-file"):
            try:
                unused = read_parameter_file(path).keys() - self.given.keys()
            except InputError:
                continue  # What ROS did take from it has been checked on its own.
            if unused:
                names = textwrap.shorten(", ".join(sorted(unused)), 100, placeholder=" ...")
                yield (
                    f"{path} is keyed by another node's name, so its {names} had no effect; "
                    f"key it by /** or {self.get_fully_qualified_name()}"
                )

    def show(self, values: Mapping[str, Any]) -> None:
        """Make ROS report these values, declaring the parameters the first time."""
        for name, value in values.items():
            parameter = _typed(name, value)
            if not self.has_parameter(name):
                first = parameter.type_ if value == () else parameter.value
                self.declare_parameter(name, first, _describe(SCHEMA[name]), ignore_override=True)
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
                value = _checked(one.name, one.value)
                typed = _typed(one.name, value)
                if not SCHEMA[one.name].read_only:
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


def _checked(name: str, value: Any) -> Any:
    # ROS sends a list as text when it lacks brackets, or mixes 2 and 2.5.
    if isinstance(value, str) and name in SCHEMA and SCHEMA[name].item is not None:
        return parse_assignment(f"{name}={value}")[1]
    return check_parameters({name: value})[name]


def _typed(name: str, value: Any) -> RosParameter:
    item = SCHEMA[name].item
    if item is None:
        return RosParameter(name, _SCALARS[type(SCHEMA[name].default)], value)
    return RosParameter(name, _ARRAYS[item], list(value))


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
