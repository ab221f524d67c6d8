"""Prepares the annotated Python that runs on every sample for Cython. setup.py calls this.

Cython is only faster than the interpreter where it knows the types. `Module.declarations` gives
them as an augmenting .pxd: each class becomes an extension type, its methods C functions, and a
`float`, `int` or `bool` a C value. An attribute has the type of its first assignment, as it has for
mypy, so mypy's check is what makes these declarations true. docs/architecture.md has the rules.
"""

import ast
import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.util import resolve_name
from itertools import chain, repeat
from pathlib import Path

# Under `estimator`. A module with a public class is not among them, so that it stays plain Python.
TRANSLATED = {
    "": "labels pipeline raw_pipeline status stream",
    "intake.": "assembly bursts clock copies differentiator efforts frozen intake leaps motion "
    "reading scales unsigned values velocity_check",
    "signals.": "motion residual score units",
    "dynamics.": "adaptation at_rest bank brakes braking clamp drift false_alarms free_effort gate "
    "generator known_causes lead learned.dynamics mismatch model noise payload relearning "
    "slow_drift uncertainty warm_up",
    "detection.": "contact_classifier decision detector episodes evidence examples expectation "
    "history latch limits novelty raw_classifier rule",
}

_C_VALUES = {"float": "double", "bool": "bint", "int": "Py_ssize_t"}
_C_MATH = {"copysign", "exp", "log", "sqrt"}
_CONTAINERS = {"list", "dict", "tuple", "set"}
_LITERALS = {ast.List: "list", ast.ListComp: "list", ast.Dict: "dict", ast.DictComp: "dict"}
_PYTHON_BASES = {"Exception", "Protocol"}
_CLOSURES = ast.FunctionDef, ast.GeneratorExp, ast.Lambda, ast.Yield, ast.YieldFrom
_DATACLASS = "dataclass(slots=True, eq=False)"


def translated_modules() -> dict[str, "Module"]:
    """By their full names. The working directory is the checkout."""
    modules: dict[str, Module] = {}
    for package, names in TRANSLATED.items():
        for name in (f"dense_armor_ros.estimator.{package}{one}" for one in names.split()):
            modules[name] = Module(name, Path(*name.split(".")).with_suffix(".py"), modules)
    return modules


class Module:
    """`translated` has all such modules by name, since they use each other's types."""

    def __init__(self, name: str, path: Path, translated: Mapping[str, "Module"]) -> None:
        self.name, self.path, self._translated = name, path, translated
        self._text = path.read_bytes()
        self._tree = ast.parse(self._text, path)
        self.classes = {
            node.name: node
            for node in self._tree.body
            if isinstance(node, ast.ClassDef) and _PYTHON_BASES.isdisjoint(map(_name, node.bases))
        }
        self.functions = {one.name: one for one in _functions(self._tree) if _can_be_c(one)}

    def problems(self) -> list[str]:
        """What Cython would refuse in its oldest version, or would give another meaning."""
        return [
            f"{self.path}:{node.lineno}: {problem}, since this module is compiled; see "
            "docs/architecture.md"
            for node in ast.walk(self._tree)
            for problem in self._problems_of(node)
        ]

    def source(self) -> bytes:
        """The module with its numbers in place of their names, and its dataclasses written out.

        Every line keeps its number, so that tracebacks point to the original.
        """
        lines = self._text.splitlines()
        edits = [*self._constant_edits(), *self._dataclass_edits(), *self._import_edits()]
        edits += self._alias_edits()
        for node, text in sorted(edits, key=lambda edit: -edit[0].col_offset):
            line = lines[node.lineno - 1]
            before = line[: node.col_offset].removesuffix(b"@")
            lines[node.lineno - 1] = before + text.encode() + line[node.end_col_offset :]
        attributes = {name: tuple(self.attributes(name)) for name in self.classes}
        return b"\n".join([*lines, f"ATTRIBUTES = {attributes!r}\n".encode()])

    def declarations(self) -> str:
        """The text of the .pxd."""
        lines = ["cimport cython"]
        lines += [f"from {origin} cimport {alias.name}" for alias, origin in self._cimports()]
        lines += [f"cdef class {name}" for name in self.classes]
        for name, node in self.classes.items():
            inherited, family = self._inherited(node), self._family(node)
            lines += ["@cython.final"] * (len(family) == 1)
            lines += [f"cdef class {name}({', '.join(map(_name, node.bases))}):".replace("()", "")]
            for attribute, kind in self.attributes(name).items():
                lines += [f"    cdef public {kind} {attribute}"] * (attribute not in inherited)
            relatives = [method for one in family for method in _functions(one)]
            for method in _functions(node):
                if all(_can_be_c(one) for one in relatives if one.name == method.name):
                    lines += [f"    {line}" for line in self._signature(method)]
            lines.append("    pass")
        lines += [line for one in self.functions.values() for line in self._signature(one)]
        return "\n".join(lines) + "\n"

    @cached_property
    def checksum(self) -> int:
        """Of its declarations and those it depends on. It is built anew when any has changed."""
        used = [home.checksum for home in self._imported.values()]
        return zlib.crc32(f"{self.declarations()}{used}".encode())

    def attributes(self, name: str) -> dict[str, str]:
        """The C type of each attribute of a class, with those that it inherits."""
        node = self.classes[name]
        found = self._inherited(node)
        found |= {field.target.id: self._type(field.annotation) for field in _fields(node)}
        for method in _functions(node):
            given = {one.arg: self._type(one.annotation) for one in method.args.args}
            for target, value, annotation in _assignments(method):
                if isinstance(target, ast.Attribute) and _name(target.value) == "self":
                    kind = self._type(annotation) if annotation else self._type_of(value, given)
                    found.setdefault(target.attr, kind)
        properties = {method.name for method in _functions(node)}
        return {name: kind for name, kind in found.items() if name not in properties}

    @cached_property
    def constants(self) -> dict[str, float | str]:
        """The numbers and strings that have a name at the top level."""
        found = {}
        for target, value, _ in _assignments(self._tree):
            if isinstance(value, ast.Constant) and isinstance(value.value, int | float | str):
                found[_name(target)] = value.value
        for node in self._tree.body:
            if isinstance(node, ast.Assign) and _name(getattr(node.value, "func", None)) == "range":
                numbers = range(*map(ast.literal_eval, node.value.args))
                found |= zip(map(_name, node.targets[0].elts), numbers, strict=True)
        for name, home in self._imported.items():
            if name in home.constants:
                found[name] = home.constants[name]
        return {name: value for name, value in found.items() if name.isupper()}

    def _problems_of(self, node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.NamedExpr | ast.Match):
            yield "write this without `:=` and `match`"
        if isinstance(node, ast.Name) and node.id == "vars":
            yield "name the attributes rather than use `vars`"
        if node not in self.classes.values():
            return
        if not all(base in self._home(base).classes for base in map(_name, node.bases)):
            yield "move this class to another module, or derive it from a translated one"
        decorators, fields = list(map(ast.unparse, node.decorator_list)), _fields(node)
        if decorators != [_DATACLASS] * bool(fields):
            yield f"a class with fields takes `@{_DATACLASS}`, and no class anything else"
        if any(isinstance(one.value, ast.Call) or one.end_lineno > one.lineno for one in fields):
            yield "give each field one line, and a constant for a default"
        if "__post_init__" in (method.name for method in _functions(node)):
            yield "write a class with `__init__` rather than use `__post_init__`"

    def _imports(self) -> Iterator[tuple[ast.alias, str]]:
        """Each name that is imported as it is, with its module."""
        for node in self._tree.body:
            if isinstance(node, ast.ImportFrom) and node.module:
                origin = resolve_name("." * node.level + node.module, self.name.rpartition(".")[0])
                yield from ((alias, origin) for alias in node.names if not alias.asname)

    def _cimports(self) -> Iterator[tuple[ast.alias, str]]:
        for alias, origin in self._imports():
            home = self._translated.get(origin)
            if home and alias.name in (*home.classes, *home.functions):
                yield alias, origin
            elif origin == "math" and alias.name in _C_MATH:
                yield alias, "libc.math"

    @cached_property
    def _imported(self) -> dict[str, "Module"]:
        """The translated module that each name comes from."""
        modules = self._translated
        return {alias.name: modules[name] for alias, name in self._imports() if name in modules}

    @cached_property
    def _seen_by_python(self) -> set[str]:
        """The attributes that are used other than in a call on `self`, as when one is passed on."""
        nodes = list(ast.walk(self._tree))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        uses = (node for node in nodes if isinstance(node, ast.Attribute))
        return {use.attr for use in uses if use not in called or _name(use.value) != "self"}

    def _home(self, name: str) -> "Module":
        return self._imported.get(name, self)

    def _inherited(self, node: ast.ClassDef) -> dict[str, str]:
        found = {}
        for base in map(_name, node.bases):
            found |= self._home(base).attributes(base)
        return found

    def _family(self, node: ast.ClassDef) -> list[ast.ClassDef]:
        """A class with its base and its subclasses, whose methods must be declared alike."""
        classes = [one for module in self._translated.values() for one in module.classes.values()]
        return [
            one
            for one in classes
            if one is node
            or one.name in map(_name, node.bases)
            or node.name in map(_name, one.bases)
        ]

    def _type(self, annotation: ast.expr | None) -> str:
        if isinstance(annotation, ast.BinOp):
            kind = self._type(annotation.left)
            optional = isinstance(annotation.right, ast.Constant)
            return kind if optional and kind not in _C_VALUES.values() else "object"
        name = _name(annotation.value if isinstance(annotation, ast.Subscript) else annotation)
        if name in _CONTAINERS or name in self._home(name).classes:
            return name
        return _C_VALUES.get(name, "object")

    def _type_of(self, value: ast.expr | None, given: dict[str, str]) -> str:
        if isinstance(value, ast.UnaryOp) and isinstance(value.op, ast.USub):
            value = value.operand
        if isinstance(value, ast.Call):
            return self._type(value.func)
        if _name(value) in given and isinstance(value, ast.Name):
            return given[value.id]
        literal = (
            value.value if isinstance(value, ast.Constant) else self.constants.get(_name(value))
        )
        return _C_VALUES.get(type(literal).__name__) or _LITERALS.get(type(value), "object")

    def _signature(self, function: ast.FunctionDef) -> Iterator[str]:
        variables = [
            f"{target.id}={self._type(annotation)}"
            for target, _, annotation in _assignments(function)
            if annotation and isinstance(target, ast.Name)
        ]
        if variables:
            yield f"@cython.locals({', '.join(variables)})"
        arguments = function.args.args
        required = len(arguments) - len(function.args.defaults)
        listed = ", ".join(
            f"{self._type(one.annotation)} {one.arg}{'=*' * (place >= required)}"
            for place, one in enumerate(arguments)
        ).replace("object self", "self")
        result = self._type(function.returns)
        private = function.name.startswith("_") and function.name not in self._seen_by_python
        keyword = "cdef" if private else "cpdef"
        failure = " except? -1" * (result in _C_VALUES.values())
        yield f"{keyword} {result} {function.name}({listed}){failure}"

    def _constant_edits(self) -> Iterator[tuple[ast.expr, str]]:
        scopes = self._tree, *self.classes.values()
        pending = [function for scope in scopes for function in _functions(scope)]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.Name) and node.id in self.constants:
                yield node, ascii(self.constants[node.id])
            elif not isinstance(node, ast.JoinedStr):  # Its parts have no exact columns.
                pending += ast.iter_child_nodes(node)

    def _import_edits(self) -> Iterator[tuple[ast.alias, str]]:
        """A function that is called in C is imported under another name, which nothing uses."""
        for alias, _ in self._cimports():
            if alias.name not in self._home(alias.name).classes:
                yield alias, f"{alias.name} as python_{alias.name}"

    def _alias_edits(self) -> Iterator[tuple[ast.expr, str]]:
        """Cython 0.29 cannot evaluate `list[float]`, and nothing needs a type alias's value."""
        for target, value, _ in _assignments(self._tree):
            if isinstance(value, ast.Subscript) and not _name(target).isupper():
                yield value.value, f"object if True else {ast.unparse(value.value)}"

    def _dataclass_edits(self) -> Iterator[tuple[ast.AST, str]]:
        """The first two fields' lines become `__init__`, and what `dataclasses.replace` needs."""
        for node in filter(_fields, self.classes.values()):
            fields = _fields(node)
            names = [field.target.id for field in fields]
            listed = [
                name + (f"={ast.unparse(field.value)}" if field.value else "")
                for name, field in zip(names, fields, strict=True)
            ]
            body = "; ".join(f"self.{name} = {name}" for name in names)
            twin = f"__import__('dataclasses').make_dataclass('{node.name}', {names})"
            lines = (
                f"def __init__(self, {', '.join(listed)}): {body}",
                f"__dataclass_fields__ = {twin}.__dataclass_fields__",
            )
            yield node.decorator_list[0], ""
            yield from zip(fields, chain(lines, repeat("")), strict=False)


def _name(node: ast.AST | None) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return node.id if isinstance(node, ast.Name) else ""


def _functions(node: ast.ClassDef | ast.Module) -> list[ast.FunctionDef]:
    return [one for one in node.body if isinstance(one, ast.FunctionDef)]


def _fields(node: ast.ClassDef) -> list[ast.AnnAssign]:
    return [one for one in node.body if isinstance(one, ast.AnnAssign)]


def _can_be_c(function: ast.FunctionDef) -> bool:
    """Any other is compiled too, but is called as Python's functions are."""
    arguments = function.args
    special = function.decorator_list or function.name.startswith("__")
    if special or arguments.vararg or arguments.kwarg or arguments.kwonlyargs:
        return False
    inside = (node for statement in function.body for node in ast.walk(statement))
    return not any(isinstance(node, _CLOSURES) or _name(node) == "super" for node in inside)


def _assignments(scope: ast.FunctionDef | ast.Module) -> Iterator[tuple]:
    """Each target with its value and its annotation."""
    for node in scope.body if isinstance(scope, ast.Module) else ast.walk(scope):
        if isinstance(node, ast.AnnAssign):
            yield node.target, node.value, node.annotation
        for target in node.targets if isinstance(node, ast.Assign) else ():
            if not isinstance(target, ast.Tuple):
                yield target, node.value, None
                continue
            values = node.value.elts if isinstance(node.value, ast.Tuple) else repeat(None)
            yield from ((one, value, None) for one, value in zip(target.elts, values, strict=False))
