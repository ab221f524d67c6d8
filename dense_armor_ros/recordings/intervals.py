"""Labels from a file of `start,end,label` rows, in seconds from the recording's first sample."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..estimator.errors import InputError
from ..estimator.intake.clock import plausible
from ..estimator.labels import FREE
from .interval_columns import find_columns
from .labelling import LabelReader
from .recording import Labelled, Recording, warn_once
from .table import decimal_mark, is_ambiguous, is_remark, parse_number

# Times since 1970 are only this exact as floats, and a sample on a boundary must not slip.
_ROUNDING_S = 1e-6


@dataclass(frozen=True)
class Interval:
    """From `start` up to, but not including, `end`."""

    start: float
    end: float
    label: str | None
    line: int


def label_with_intervals(recording: Recording, path: Path) -> Recording:
    """Time outside the intervals is `free`, or unlabelled if the file lists `free` itself."""
    intervals = read_intervals(path, recording.warnings)
    if not intervals:
        recording.warnings.append(f"{path}: no intervals, so all of the recording counts as free")
    starts = [interval.start for interval in intervals]
    outside = None if any(interval.label == FREE for interval in intervals) else FREE

    def read() -> Iterator[Labelled]:
        origin, duration_s = None, 0.0
        for sample, _ in recording:
            # A bag's own clock is the one that viewers show, and is sound when stamps are not.
            time = sample.time if sample.receipt_time is None else sample.receipt_time
            if not plausible(time):
                yield sample, None
                continue
            origin = time if origin is None else origin
            elapsed_s = time - origin + _ROUNDING_S
            duration_s = max(duration_s, elapsed_s)
            i = bisect_right(starts, elapsed_s) - 1
            yield sample, intervals[i].label if i >= 0 and elapsed_s < intervals[i].end else outside
        late = [interval for interval in intervals if interval.start > duration_s]
        if late:
            message = (
                f"{path}: line {late[0].line}: starts at {late[0].start:g} s, but {recording.path} "
                f"lasts {duration_s:.1f} s; times count in seconds from the recording's start"
            )
            if len(late) == len(intervals):
                raise InputError(message)
            warn_once(recording.warnings, message)

    return replace(recording, read=read, labelled=True)


def read_intervals(path: Path, warnings: list[str]) -> list[Interval]:
    """In order of time, with overlaps of one label merged and those of two refused."""
    columns = find_columns(path, warnings)
    table, start, end, label = columns.table, columns.start, columns.end, columns.label
    width = len(table.header)
    rows = [
        (line, row)
        for line, row in table.rows(warnings)
        if not (is_remark(row) or columns.repeats_header(row))
    ]
    for line, row in rows:
        if len(row) <= max(start, end, label) or any(map(str.strip, row[width:])):
            raise InputError(f"{path}: line {line}: {len(row)} cells instead of {width}")
    mark = decimal_mark(row[i] for _, row in rows for i in (start, end))
    for column, per_second in zip((start, end), columns.per_second, strict=True):
        marked = [(line, row[column]) for line, row in rows if {".", ","} & set(row[column])]
        # In seconds 1.500 is a decimal, but in a smaller unit it is as likely 1500.
        if per_second != 1.0 and marked and all(is_ambiguous(cell) for _, cell in marked):
            line, cell = marked[0]
            raise InputError(f"{path}: line {line}: {cell!r} is ambiguous; write a whole number")
    labels = LabelReader()
    intervals = []
    for line, row in rows:
        place = f"{path}: line {line}"
        begins = _seconds(row[start], mark, place) / columns.per_second[0]
        ends = _seconds(row[end], mark, place) / columns.per_second[1]
        if columns.end_is_duration:
            # Rounded, or 0.1 + 0.2 would overlap an interval that starts at 0.3.
            ends = round(begins + ends, 9)
        if ends <= begins:
            raise InputError(f"{place}: the end, {ends:g}, is not after the start, {begins:g}")
        intervals.append(Interval(begins, ends, labels.read(row[label], place), line))
    return _merged(sorted(intervals, key=lambda interval: interval.start), path)


def _seconds(cell: str, mark: str, place: str) -> float:
    try:
        value = parse_number(cell, mark)
    except ValueError as error:
        raise InputError(f"{place}: {error}; give seconds from the start") from error
    if not value >= 0.0:
        raise InputError(f"{place}: {cell[:40]!r} is not a number of seconds from the start")
    return value


def _merged(intervals: list[Interval], path: Path) -> list[Interval]:
    merged: list[Interval] = []
    for interval in intervals:
        if not merged or interval.start >= merged[-1].end:
            merged.append(interval)
        elif interval.label == merged[-1].label:
            merged[-1] = replace(merged[-1], end=max(merged[-1].end, interval.end))
        else:
            raise InputError(
                f"{path}: line {interval.line}: overlaps line {merged[-1].line}, "
                "which has another label"
            )
    return merged
