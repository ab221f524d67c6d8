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
FLAGS = ["-O2", "-ftree-vectorize", "-ffp-contract=off", "-g0", "-fno-plt"]


def extensions():
    if os.environ.get("DENSE_ARMOR_ROS_KERNELS") == "off":
        return
    if SHARES_RUNTIME:
        yield Extension(RUNTIME, [], extra_compile_args=FLAGS)
    for source in sorted(Path(PACKAGE).rglob("_*.pyx")):
        name = ".".join(source.with_suffix("").parts)
        yield Extension(name, [str(source)], extra_compile_args=FLAGS)


def stamp_of(paths):
    """The checksums by which compiled.py tells that a module is stale."""
    stamp = {str(path): zlib.crc32(Path(path).read_bytes()) for path in paths}
    return f"\nBUILT_FROM = {stamp!r}\n".encode()


def stamped_text(source):
    paths = map(os.path.relpath, create_dependency_tree().all_dependencies(source))
    return Path(source).read_bytes() + stamp_of(sorted(p for p in paths if p.startswith(PACKAGE)))


def write(path, text):
    """A file that stays the same keeps its time, so that it is not built again."""
    if not (path.exists() and path.read_bytes() == text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)


def is_current(made, source):
    return made.exists() and made.stat().st_mtime >= source.stat().st_mtime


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
            text = b"".join(map(stamped_text, extension.sources))
            extension.sources = [str(self.generate_c(extension.name, text))]
        self.parallel = self.parallel or True
        super().build_extensions()

    def generate_c(self, name, text):
        """The path of a module's C, which is made anew only if its text or Cython has changed."""
        source = Path(self.build_temp, *name.split(".")).with_suffix(".pyx")
        c = source.with_suffix(".c")
        write(source, text + f"# {Cython.__version__}\n".encode())
        if is_current(c, source):
            return c
        if name == RUNTIME:
            failed = subprocess.call([sys.executable, "-m", "cython", f"--generate-shared={c}"])
        else:
            options = Main.CompilationOptions(Main.default_options, language_level=3)
            options.include_path = ["."]
            options.shared_utility_qualified_name = RUNTIME if SHARES_RUNTIME else None
            options.compiler_directives = {"binding": False}
            failed = Main.compile_single(str(source), options, name).num_errors
        if failed:
            c.unlink(missing_ok=True)
            sys.exit(f"Cython refused {name}; the cause is above.")
        return c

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
        (f"{SHARE}/config", glob("config/*.*")),
        (f"{SHARE}/config/presets", glob("config/presets/*.yaml")),
    ],
)
