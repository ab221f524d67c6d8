"""Write the tables of docs/model_format.md from the declared sections.

python -m tools.model_format
"""

from pathlib import Path

from dense_armor_ros.estimator.storage.fields import Field, Section
from dense_armor_ros.estimator.storage.snapshot import declared_sections

PAGE = Path(__file__).resolve().parents[1] / "docs" / "model_format.md"
MARK = "<!-- `python -m tools.model_format` writes the rest of this page. -->\n"


def describe(field: Field) -> str:
    shape = f"[{', '.join(map(str, field.shape))}]" if field.shape else ""
    notes = [field.type + shape, field.unit, "optional" * field.optional]
    return f"`{field.name}` ({'; '.join(filter(None, notes))})"


def row(section: Section) -> str:
    fields = ", ".join(map(describe, section.fields))
    return f"| `{section.kind}` | {section.version} | {section.meaning} | {fields} |\n"


def page() -> str:
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    header = "\n| Kind | Version | Holds | Fields |\n|---|---|---|---|\n"
    return introduction + MARK + header + "".join(map(row, declared_sections()))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
