"""Builds the kernels, and installs with pip. colcon uses CMakeLists.txt, which calls this."""

import os
import subprocess
import sys
import zlib
from copy import copy
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError

try:
    import Cython
    from Cython.Build.Dependencies import create_dependency_tree
    from Cython.Compiler import Main
except ImportError:
    Cython = None

PACKAGE = "dense_armor_ros"
SHARE = f"share/{PACKAGE}"
# Cython 3.1 can keep its memoryview code in one module, which saves most of each kernel's build.
RUNTIME = f"{PACKAGE}._cython_runtime"
SHARES_RUNTIME = Cython and tuple(map(int, Cython.__version__.split(".")[:2])) >= (3, 1)
# Without contraction, a kernel rounds alike on processors with and without fused multiply-add.
FLAGS = ["-O2", "-ftree-vectorize", "-ffp-contract=off", "-g0"]


def extensions():
    if os.environ.get("DENSE_ARMOR_ROS_KERNELS") == "off":
        return
    if SHARES_RUNTIME:
        yield Extension(RUNTIME, [], extra_compile_args=FLAGS)
    for source in sorted(Path(PACKAGE).rglob("_*.pyx")):
        name = ".".join(source.with_suffix("").parts)
        yield Extension(name, [str(source)], extra_compile_args=FLAGS)


def stamped_text(source):
    """A kernel's source, ending in the checksums by which compiled.py tells that it is stale."""
    paths = map(os.path.relpath, create_dependency_tree().all_dependencies(source))
    ours = sorted(path for path in paths if path.startswith(PACKAGE))
    stamp = {path: zlib.crc32(Path(path).read_bytes()) for path in ours}
    return Path(source).read_bytes() + f"\nBUILT_FROM = {stamp!r}\n".encode()


def translate(extension, folder):
    """The path of an extension's C, which is made anew only if its text or Cython has changed."""
    text = b"".join(map(stamped_text, extension.sources)) + f"# {Cython.__version__}\n".encode()
    pyx = Path(folder, *extension.name.split(".")).with_suffix(".pyx")
    c = pyx.with_suffix(".c")
    if c.exists() and pyx.read_bytes() == text:
        return str(c)
    c.unlink(missing_ok=True)
    pyx.parent.mkdir(parents=True, exist_ok=True)
    pyx.write_bytes(text)
    if extension.name == RUNTIME:
        failed = subprocess.call([sys.executable, "-m", "cython", f"--generate-shared={c}"])
    else:
        options = Main.CompilationOptions(Main.default_options, language_level=3)
        options.include_path = ["."]
        options.shared_utility_qualified_name = RUNTIME if SHARES_RUNTIME else None
        failed = Main.compile_single(str(pyx), options, extension.name).num_errors
    if failed:
        c.unlink(missing_ok=True)
        sys.exit(f"Cython refused {extension.name}; the cause is above.")
    return str(c)


class BuildKernels(build_ext):
    """Builds nothing where the tools are missing. An error in a kernel still fails the build."""

    def build_extensions(self):
        if not (Cython and self.can_compile()):
            missing = "a C compiler and Python's headers" if Cython else "Cython"
            print(f"The kernels need {missing}; going on with slower NumPy code.", file=sys.stderr)
            self.extensions = []
            return
        self.extensions = list(map(copy, self.extensions))  # The package still lists the .pyx.
        for extension in self.extensions:
            extension.sources = [translate(extension, self.build_temp)]
        self.parallel = self.parallel or True
        super().build_extensions()

    def can_compile(self):
        probe = Path(self.build_temp, "probe.c")
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text("#include <Python.h>\n")
        try:
            self.compiler.compile([str(probe)], output_dir=self.build_temp)
        except CCompilerError:
            return False
        return True


setup(
    ext_modules=list(extensions()),
    cmdclass={"build_ext": BuildKernels},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (SHARE, ["package.xml"]),
        (f"{SHARE}/launch", glob("launch/*.launch.py")),
        (f"{SHARE}/config", glob("config/*.yaml")),
        (f"{SHARE}/config/presets", glob("config/presets/*.yaml")),
    ],
)
