"""Which part of the package may import what."""

import ast
import importlib.util
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]
PACKAGE = CHECKOUT / "dense_armor_ros"

MAY_IMPORT = {
    "compiled": set(),  # Every layer may import it.
    "learners": set(),
    "estimator": {"learners"},
    "incidents": {"estimator"},
    "wire": {"estimator"},
    "recordings": {"estimator", "incidents", "wire"},
    "pages": {"estimator"},
    "offline": {"learners", "estimator", "incidents", "recordings", "pages"},
    "ros": {"incidents", "estimator", "wire"},
    "panel": {"estimator", "incidents", "offline", "pages", "ros"},
    "demo_data": set(),
    "commands": {
        "learners",
        "estimator",
        "incidents",
        "recordings",
        "offline",
        "ros",
        "panel",
        "demo_data",
    },
    "cli": {"commands", "estimator"},
    "__main__": {"cli"},
    "__init__": set(),
}
ROS = {"rclpy", "builtin_interfaces", "rcl_interfaces", "std_srvs"}
OFFLINE_LIBRARIES = {"rosbags", "matplotlib", "jinja2", "tqdm", "aiohttp"}


def imports_by_module():
    """The parts of each module's name, with every dotted name that it imports anywhere."""
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(CHECKOUT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names = []
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                written = "." * node.level + (node.module or "")
                module = importlib.util.resolve_name(written, ".".join(parts[:-1]))
                names = [f"{module}.{alias.name}" for alias in node.names]
            yield from ((parts, name) for name in names)


def imports():
    """The layer and file of each import in the package, and the parts of the imported name."""
    return ((parts[1], f"{parts[-1]}.py", name.split(".")) for parts, name in imports_by_module())


def modules_loaded_by(statement):
    script = f"{statement}; import sys; print(*sys.modules)"
    return set(
        subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, text=True).split()
    )


def test_imports_point_up_the_layers_only():
    ours = [(layer, file, name[1]) for layer, file, name in imports() if name[0] == PACKAGE.name]
    assert ("estimator", "classifiers.py", "learners") in ours
    assert [one for one in ours if one[2] not in {one[0], "compiled", *MAY_IMPORT[one[0]]}] == []


def test_no_modules_import_each_other_in_a_circle():
    def module_of(name):
        path = CHECKOUT / name.replace(".", "/")
        return (
            name if path.is_dir() or path.with_suffix(".py").exists() else name.rpartition(".")[0]
        )

    needs = {}
    for parts, name in imports_by_module():
        needs.setdefault(".".join(parts).removesuffix(".__init__"), set()).add(module_of(name))
    assert "dense_armor_ros.ros.services" in needs["dense_armor_ros.ros.node"]
    TopologicalSorter(needs).prepare()  # Raises CycleError, which names the modules.


def test_only_the_ros_layer_imports_ros():
    users = {layer for layer, _, name in imports() if name[0] in ROS or name[0].endswith("_msgs")}
    assert users == {"ros"}


def test_the_core_loads_neither_river_nor_ros_nor_an_offline_library():
    loaded = modules_loaded_by("import dense_armor_ros.estimator, dense_armor_ros.learners")
    assert "numpy" in loaded
    assert not loaded & {"river", "mujoco", *ROS, *OFFLINE_LIBRARIES}


def test_the_node_loads_no_offline_library():
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    modules = ("cli", "commands.node", "ros.node")
    loaded = modules_loaded_by("import " + ", ".join(f"dense_armor_ros.{one}" for one in modules))
    assert "rclpy" in loaded
    assert not loaded & {"river", "dense_armor_ros.offline", *OFFLINE_LIBRARIES}


def test_nothing_outside_the_estimator_reaches_into_its_stages():
    stages = {
        "signals",
        "model",
        "learning",
        "monitors",
        "explain",
        "alarm",
        "features",
        "pipeline",
    }
    outside = [one for one in imports() if one[0] != "estimator" and one[2][0] == PACKAGE.name]
    assert [one for one in outside if one[2][1] == "estimator" and one[2][2] in stages] == []
    sources = [path for path in PACKAGE.rglob("*.py") if "estimator" not in path.parent.parts]
    assert [path for path in sources if ".pipeline." in path.read_text(encoding="utf-8")] == []


def test_one_module_imports_pinocchio_and_only_for_a_urdf():
    assert {file for _, file, name in imports() if name[0] == "pinocchio"} == {"description.py"}
    loaded = modules_loaded_by("from dense_armor_ros.estimator import *; StateEstimator()")
    assert "pinocchio" not in loaded
