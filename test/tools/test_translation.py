"""What the build makes of an annotated module, and what it refuses."""

import dataclasses

import pytest

from dense_armor_ros.estimator.signals.score import Score
from tools.translation import Module

TANK = """\
from math import exp

LEAK = 0.5


class Tank:
    def __init__(self, size: int) -> None:
        self.size, self.level, self.rest = size, 0.0, None

    def drain(self, dt: float, floor: float | None = None) -> float:
        return self.level * exp(-LEAK * dt)

    def levels(self, *times: float) -> list[float]:
        return [self.drain(dt) for dt in times]
"""


def module_of(text, folder):
    (folder / "tank.py").write_text(text)
    modules = {}
    modules["plant.tank"] = Module("plant.tank", folder / "tank.py", modules)
    return modules["plant.tank"]


def test_annotations_and_first_assignments_become_c_types(tmp_path):
    module = module_of(TANK, tmp_path)
    assert module.attributes("Tank") == {"size": "Py_ssize_t", "level": "double", "rest": "object"}
    assert "cpdef double drain(self, double dt, object floor=*) except? -1" in module.declarations()
    assert "levels" not in module.declarations() and not module.problems()


@pytest.mark.parametrize(("use", "keyword"), [("self._fill()", "cdef"), ("[self._fill]", "cpdef")])
def test_a_private_method_that_is_passed_on_stays_visible_to_python(tmp_path, use, keyword):
    text = f"{TANK}\n    def _fill(self) -> None:\n        {use}\n"
    assert f" {keyword} object _fill(self)" in module_of(text, tmp_path).declarations()


def test_a_constant_is_written_out_on_its_own_line(tmp_path):
    lines = module_of(TANK, tmp_path).source().decode().splitlines()
    assert lines[10] == "        return self.level * exp(-0.5 * dt)"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("(a := 1)", "without `:=`"),
        ("vars(Tank(1))", "rather than use `vars`"),
        ("class Pair(NamedTuple): ...", "another module"),
        ("@dataclass(frozen=True)\nclass Pair:\n    a: int", "slots=True, eq=False"),
        ("@dataclass(slots=True, eq=False)\nclass Pair:\n    a: int = field()", "a constant"),
    ],
)
def test_what_would_change_its_meaning_is_refused_with_its_place(tmp_path, text, advice):
    (problem,) = module_of(TANK + text, tmp_path).problems()
    assert advice in problem and f"tank.py:{15 + text.startswith('@')}:" in problem


def test_a_translated_dataclass_can_be_replaced():
    changed = dataclasses.replace(Score(None, 1.0, 2.0, 3.0), impact=5.0)
    assert dataclasses.astuple(changed) == (None, 1.0, 5.0, 3.0)
