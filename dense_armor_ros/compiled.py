"""Puts compiled code in the place of the Python that it stands for.

A reference is a plain function or class in `name.py`, and its kernel has the same name in
`_name.pyx` beside it. The reference documents the kernel, is its oracle in tests, and runs where
the kernel is not built.
"""

import importlib
import sys
import zlib
from collections.abc import Callable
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
