"""Puts compiled code in the place of the Python that it stands for.

A reference is a plain function or class in `name.py`, and its kernel has the same name in
`_name.pyx` beside it. The reference documents the kernel, is its oracle in tests, and runs where
the kernel is not built.

The modules that tools/translation.py lists are compiled as they are written. Once this module is
imported, Python takes them from their library, unless any has changed since the build.
"""

import copyreg
import importlib
import sys
import zlib
from collections.abc import Callable
from functools import partial
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

T = TypeVar("T", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[1]
_references: dict[Any, Any] = {}
_unused: dict[str, str] = {}


def compiled(definition: T) -> T:
    """The kernel of the same name if it is built from today's source, or else `definition`."""
    package, _, module = definition.__module__.rpartition(".")
    name = f"{package}._{module}"
    # A kernel may read constants with `from . import name`, while that module is still loading.
    # Cython 0.29 finds it only as an attribute of the package, which Python sets afterwards.
    setattr(sys.modules[package], module, sys.modules[definition.__module__])
    kernels = _import_if_current(name)
    if kernels is None:
        return definition
    kernel = getattr(kernels, definition.__name__)
    _references[kernel] = definition
    return kernel


def reference(kernel: T) -> T:
    """The definition that `kernel` stands in for."""
    return _references.get(kernel, kernel)


def unused_kernels() -> dict[str, str]:
    """Each module of kernels whose references run instead, with the reason."""
    for source in _ROOT.glob(f"{__package__}/**/_*.pyx"):
        package = ".".join(source.parent.relative_to(_ROOT).parts)
        importlib.import_module(f"{package}.{source.stem[1:]}")
    return dict(_unused)


def slowness_notice() -> str:
    """What to tell the user if a reference runs in a module that is loaded; otherwise empty."""
    if not _unused:
        return ""
    name, reason = next(iter(_unused.items()))
    return (
        f"slower NumPy code runs in place of compiled kernels: {name} is {reason}. "
        "Install or build again with a C compiler, Python's headers and Cython."
    )


def _import_if_current(name: str) -> ModuleType | None:
    try:
        module = importlib.import_module(name)
    except Exception as error:  # A stale module can fail in any way, on names that have changed.
        absent = isinstance(error, ModuleNotFoundError) and error.name == name
        _unused[name] = "not built" if absent else f"broken ({error!r})"
        return None
    # setup.py stamps each module with the checksums of the files that it was made from.
    if any(_checksum(source) != stamp for source, stamp in module.BUILT_FROM.items()):
        _unused[name] = "built from other source"
        return None
    return module


def _checksum(source: str) -> int | None:
    path = _ROOT / source
    return zlib.crc32(path.read_bytes()) if path.exists() else None


class _Translations(ExtensionFileLoader):
    """Imports the translated modules from the library that holds them all."""

    def __init__(self, library: ModuleType) -> None:
        super().__init__(library.__name__, str(library.__file__))
        self._sources = {path[:-3].replace("/", "."): path for path in library.BUILT_FROM}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self._sources:
            return None
        return spec_from_file_location(name, _ROOT / self._sources[name], loader=self)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        entry = f"{spec.parent}.{spec.name.replace('.', '_')}"
        module = super().create_module(ModuleSpec(entry, self, origin=self.path))
        module.__name__, module.__file__ = spec.name, spec.origin
        return module

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        # `copy` and `pickle` do not find an extension type's attributes by themselves.
        for name, attributes in module.ATTRIBUTES.items():
            copyreg.pickle(getattr(module, name), partial(_reduce, attributes))


def _reduce(attributes: tuple[str, ...], value: object) -> Any:
    return _blank, (type(value),), (None, {name: getattr(value, name) for name in attributes})


def _blank(kind: Any) -> object:
    return kind.__new__(kind)


if _library := _import_if_current(f"{__package__}._translated"):
    sys.meta_path.insert(0, _Translations(_library))
