import re

import pytest

from dense_armor_ros.estimator.parameters import SCHEMA
from dense_armor_ros.estimator.parameters.files import read_parameter_file
from tools.reference import CHECKOUT, GENERATED

DEFAULT_YAML = CHECKOUT / "config/default.yaml"


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (CHECKOUT / name).read_text(encoding="utf-8") == GENERATED[name](), "run `make docs`"


def test_the_default_file_overrides_nothing_in_a_model():
    assert read_parameter_file(DEFAULT_YAML) == {}


def test_uncommenting_the_default_file_gives_every_default(tmp_path):
    path = tmp_path / "all.yaml"
    path.write_text(re.sub(r"# (?=[\w.]+: \S+$)", "", DEFAULT_YAML.read_text(), flags=re.M))
    assert read_parameter_file(path) == {name: one.default for name, one in SCHEMA.items()}


def test_the_guard_page_shows_the_example_that_is_tested():
    example = (CHECKOUT / "examples/watch_guard.py").read_text()
    shown = re.search(r"```python\n(.*?)```", (CHECKOUT / "docs/guard.md").read_text(), re.S)
    assert shown[1] in example
