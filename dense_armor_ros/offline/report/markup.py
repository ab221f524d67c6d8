"""HTML in which every plain string is escaped. Only `Html` passes through as it is."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from ...estimator.atomic import replacing
from ..tables import Table, printable

MAX_ROWS = 500
_NOTHING_EXTERNAL = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


class Html(str):
    """Markup that was built here."""


def join(*parts: str) -> Html:
    return Html("".join(p if isinstance(p, Html) else escape(printable(p)) for p in parts))


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    """An element. Write `class_` for `class`."""
    listed = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    if name in ("img", "meta"):
        return Html(f"<{name}{listed}>")
    return Html(f"<{name}{listed}>{join(*children)}</{name}>")


def section(title: str, *children: str) -> Html:
    return tag("section", tag("h2", title), *children)


def note(text: str) -> Html:
    return tag("p", text, class_="note")


def folded(title: str, *children: str) -> Html:
    return tag("details", tag("summary", title), *children)


def legend(title: str, entries: Iterable[tuple[str, str]]) -> Html:
    """Names and their colours. Names stay out of the plots, whose font lacks most scripts."""
    keys = (tag("span", tag("i", style=f"background:{colour}"), name) for name, colour in entries)
    return tag("div", tag("b", title), *keys, class_="legend")


def table(content: Table, most_rows: int = MAX_ROWS) -> Html:
    def row(kind: str, cells: Iterable[str]) -> Html:
        return tag(
            "tr",
            *(
                tag(kind, cell, class_="text") if i < content.text_columns else tag(kind, cell)
                for i, cell in enumerate(cells)
            ),
        )

    rows = (row("td", cells) for cells in content.rows[:most_rows])
    left_out = len(content.rows) - most_rows
    return join(
        tag("div", tag("table", row("th", content.header), *rows), class_="scroll"),
        note(f"{left_out:,} more are not listed; --predictions has all.") if left_out > 0 else "",
    )


def write_page(path: str | Path, title: str, body: Html) -> None:
    """A page that loads nothing from elsewhere."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", **{"http-equiv": "Content-Security-Policy", "content": _NOTHING_EXTERNAL}),
        tag("title", title),
        tag("style", STYLE),
    )
    with replacing(path, "w", encoding="utf-8") as file:
        file.write(f"<!DOCTYPE html>\n{tag('html', head, tag('body', body), lang='en')}\n")


STYLE = Html("""
body { margin: 0; background: #f3f5f8; color: #1c2733; font: 15px/1.55 system-ui, sans-serif; }
main { max-width: 1120px; margin: 0 auto; padding: 28px 20px 48px; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; }
h2 { margin: 0 0 10px; font-size: 19px; }
h3 { margin: 18px 0 6px; font-size: 15px; }
section, .card { background: #fff; border: 1px solid #dde3ea; border-radius: 8px; }
section { margin-top: 16px; padding: 18px 22px; }
p, ul { margin: 6px 0; }
ul { padding-left: 20px; }
img { display: block; width: 100%; }
figure { margin: 0; }
figcaption, summary { font-size: 14px; font-weight: 600; }
summary { margin-top: 8px; color: #1f5fa8; cursor: pointer; }
.note, .card small { color: #566575; font-size: 13.5px; }
.warning { padding: 6px 12px; background: #fff5dc; border-left: 4px solid #e69f00; }
.cards, .pair { display: grid; gap: 16px; }
.cards { margin-top: 16px; grid-template-columns: repeat(auto-fit, minmax(190px, 1fr)); }
.pair { margin-top: 10px; grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)); }
.card { padding: 12px 18px; }
.card b, .card small { display: block; }
.card b { font-size: 28px; line-height: 1.3; }
.legend { display: flex; flex-wrap: wrap; gap: 0 14px; font-size: 13px; }
.legend b { min-width: 48px; }
.legend i { display: inline-block; width: 11px; height: 11px; margin-right: 5px; }
.scroll { overflow-x: auto; }
table { margin: 6px 0; border-collapse: collapse; font-size: 14px; overflow-wrap: normal; }
th, td { padding: 4px 12px; border-bottom: 1px solid #e6eaef; text-align: right; }
th { border-bottom-color: #9aa7b4; vertical-align: bottom; }
td { font-variant-numeric: tabular-nums; }
td:not(.text), .pair td { white-space: nowrap; }
.text { text-align: left; }
""")
