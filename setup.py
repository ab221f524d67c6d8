"""Builds the kernels, and installs with pip. colcon uses CMakeLists.txt, which calls this."""

import os
import zlib
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SHARE = "share/dense_armor_ros"
# Without contraction, a kernel rounds alike on processors with and without fused multiply-add.
FLAGS = ["-O2", "-g0", "-ffp-contract=off"]


def kernels():
    for source in sorted(Path("dense_armor_ros").rglob("_*.pyx")):
        yield Extension(
            ".".join(source.with_suffix("").parts), [str(source)], extra_compile_args=FLAGS
        )


def translate(kernel, folder):
    """The C of a kernel, made anew only if the text of one of its sources has changed."""
    from Cython.Build.Dependencies import create_dependency_tree
    from Cython.Compiler import Main

    source = Path(kernel.sources[0])
    paths = map(os.path.relpath, create_dependency_tree().all_dependencies(str(source)))
    ours = sorted(path for path in paths if path.startswith("dense_armor_ros"))
    stamp = {path: zlib.crc32(Path(path).read_bytes()) for path in ours}
    text = source.read_bytes() + f"\nBUILT_FROM = {stamp!r}\n".encode()

    stamped = Path(folder, source)
    translated = stamped.with_suffix(".c")
    if not (translated.exists() and stamped.read_bytes() == text):
        translated.unlink(missing_ok=True)
        stamped.parent.mkdir(parents=True, exist_ok=True)
        stamped.write_bytes(text)
        options = Main.CompilationOptions(
            Main.default_options, include_path=["."], language_level=3
        )
        if Main.compile_single(str(stamped), options, kernel.name).num_errors:
            translated.unlink(missing_ok=True)
            raise SystemExit(f"Cython refused {source}; the cause is above.")
    return str(translated)


class BuildKernels(build_ext):
    def build_extensions(self):
        for kernel in self.extensions:
            kernel.sources = [translate(kernel, self.build_temp)]
        super().build_extensions()


setup(
    ext_modules=list(kernels()),
    cmdclass={"build_ext": BuildKernels},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/dense_armor_ros"]),
        (SHARE, ["package.xml"]),
        (f"{SHARE}/launch", glob("launch/*.launch.py")),
        (f"{SHARE}/config", glob("config/*.yaml")),
        (f"{SHARE}/config/presets", glob("config/presets/*.yaml")),
    ],
)
