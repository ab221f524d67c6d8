"""Web pages, from the Jinja2 templates beside this file.

Each extends `base.html`, which holds `style.css`, and is built from the macros of `parts.html`.
"""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..estimator.atomic import replacing
from ..estimator.text import printable

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    # What a macro returns is a subclass of str, and keeps its line breaks.
    finalize=lambda value: printable(value) if type(value) is str else value,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["figure"] = format


def render(template: str, /, **values: Any) -> str:
    """The page, in which every value stays text."""
    return _TEMPLATES.get_template(template).render(values)


def write_page(path: str | Path, template: str, /, **values: Any) -> None:
    with replacing(path, "w", encoding="utf-8") as file:
        file.write(render(template, **values))
