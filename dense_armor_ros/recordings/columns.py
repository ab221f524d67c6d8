"""What each column of a CSV recording means, in our format and in PlotJuggler's export."""

import re
from dataclasses import dataclass

from ..estimator.errors import InputError
from ..estimator.text import from_cell
from .table import NoHeader, Table, check_seconds, split_unit
from .topics import joint_topic

_PLOTJUGGLER_TIME = "__time"
_JOINT_COLUMN = re.compile(r"(.*\S)\s*/\s*(effort|position|velocity)", re.IGNORECASE)
_STAMP_COLUMN = re.compile(r"(.+/)?header/stamp(/sec)?", re.IGNORECASE)
_USUAL_TOPIC = re.compile(r"(.*joint_states?)/.+", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """Column indices. A joint without a position or velocity column has `None` there."""

    exported: bool
    """By PlotJuggler, so that a row holds only what one message held."""
    topic: str | None
    joints: tuple[str, ...]
    time: int
    stamp: tuple[int, ...]
    """The header stamp of an export: no column, seconds, or seconds and nanoseconds."""
    effort: tuple[int, ...]
    position: tuple[int | None, ...]
    velocity: tuple[int | None, ...]
    label: int | None
    payload: int | None
    expect_contact: int | None
    per_second: float = 1.0
    """How many of the time column's units make a second."""


def is_header(row: list[str]) -> bool:
    """Whether it has a time and a joint's field; a title row may well mention either."""
    return _has_time(row) and _has_joint(row)


def is_half_a_header(row: list[str]) -> bool:
    """`read_columns` says which half is missing."""
    return len(row) > 1 and _has_joint(row)


def annotations(table: Table) -> tuple[int | None, int | None, int | None]:
    """The columns of the label, the payload and `expect_contact`, which any table may have."""
    titles = [from_cell(split_unit(cell)[0]).lower() for cell in table.header]

    def column(pattern: str) -> int | None:
        found = [i for i, title in enumerate(titles) if re.fullmatch(pattern, title)]
        if len(found) > 1:
            place = f"{table.path}: line {table.header_line}"
            raise InputError(f"{place}: column {table.header[found[1]]!r} appears twice")
        return found[0] if found else None

    label = column("label" if "label" in titles else "labels")
    return label, column("payload"), column("expect[ _-]?contact")


def _has_time(row: list[str]) -> bool:
    return any(split_unit(cell)[0].lower() in ("time", _PLOTJUGGLER_TIME) for cell in row)


def _has_joint(row: list[str]) -> bool:
    return any(_JOINT_COLUMN.fullmatch(split_unit(cell)[0]) for cell in row)


def read_columns(table: Table, topic: str | None, warnings: list[str]) -> Columns:
    """Interpret the header. `topic` chooses among those of a PlotJuggler export."""
    place = f"{table.path}: line {table.header_line}"
    titles = [from_cell(split_unit(cell)[0]) for cell in table.header]
    index: dict[str, int] = {}
    owners: list[str] = []
    for column, title in enumerate(titles):
        key = title.lower()
        match = _JOINT_COLUMN.fullmatch(title)
        if match:
            key = f"{match[1]}/{match[2]}".lower()
            if match[2].lower() == "effort":
                owners.append(match[1])
        if key in index and (match or key == "time"):
            raise InputError(f"{place}: column {title!r} appears twice")
        index[key] = column

    time = index.get("time", index.get(_PLOTJUGGLER_TIME))
    if time is None:
        raise NoHeader(f"{place}: no 'time' column; the first is {table.header[0]!r}")
    check_seconds(table, time)
    if not owners:
        raise NoHeader(f"{place}: no <joint>/effort column; efforts are required")

    stamped = [(m[1] or "").removesuffix("/") for m in map(_STAMP_COLUMN.fullmatch, titles) if m]
    exported = _PLOTJUGGLER_TIME in index or all(_is_exported(one, stamped) for one in owners)
    topics = {owner: _topic_of(owner, stamped) if exported else "" for owner in owners}
    prefix = ""
    if any(topics.values()):
        topic = joint_topic(table.path, topic, list(dict.fromkeys(topics.values())), warnings)
        owners = [owner for owner in owners if topics[owner] == topic]
        prefix = f"{topic}/" if topic else ""
    stamp = f"{prefix.lower()}header/stamp"
    stamps = [stamp] if stamp in index else [f"{stamp}/sec", f"{stamp}/nanosec"]

    def field(name: str) -> tuple[int | None, ...]:
        found = tuple(index.get(f"{owner.lower()}/{name}") for owner in owners)
        return found if any(column is not None for column in found) else ()

    label, payload, expect_contact = annotations(table)
    return Columns(
        exported=exported,
        topic=topic if prefix else None,
        joints=tuple(owner[len(prefix) :] for owner in owners),
        time=time,
        stamp=tuple(index[key] for key in stamps) if set(stamps) <= set(index) else (),
        effort=tuple(index[f"{owner.lower()}/effort"] for owner in owners),
        position=field("position"),
        velocity=field("velocity"),
        label=label,
        payload=payload,
        expect_contact=expect_contact,
    )


def _is_exported(owner: str, stamped: list[str]) -> bool:
    """From 3.17 on, PlotJuggler names the time column as we do, so the other titles must tell."""
    under_topic = re.match("/.+/", owner) or _USUAL_TOPIC.fullmatch(owner)
    return bool(under_topic or _stamped_topics(owner, stamped))


def _stamped_topics(owner: str, stamped: list[str]) -> list[str]:
    """The topic is "" in an export of one file a topic, whose titles leave it out."""
    return [one for one in stamped if not one or owner.lower().startswith(f"{one.lower()}/")]


def _topic_of(owner: str, stamped: list[str]) -> str:
    """The topic in `<topic>/<joint>`, where both may contain slashes."""
    if known := _stamped_topics(owner, stamped):
        return max(known, key=len)
    usual = _USUAL_TOPIC.fullmatch(owner)
    return usual[1] if usual else owner.rpartition("/")[0]
