import re
from pathlib import Path

import pytest

PAGE = Path(__file__).resolve().parents[2] / "docs" / "learners.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def check(examples, capsys):
    assert examples
    session = {}
    for example in examples:
        exec(example, session)
        promised = re.findall(r"^print\(.*\)  # (.*)$", example, re.MULTILINE)
        assert capsys.readouterr().out.splitlines() == promised


def test_the_examples_print_what_their_comments_say(capsys):
    check([example for example in EXAMPLES if "river" not in example], capsys)


def test_the_river_example_prints_what_its_comment_says(capsys):
    pytest.importorskip("river")
    check([EXAMPLES[0], *(example for example in EXAMPLES if "river" in example)], capsys)
