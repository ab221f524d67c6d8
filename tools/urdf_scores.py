"""Newtons, links and kilograms beside the simulated cell's truth, each as a line of text."""

from collections.abc import Iterator, Sequence

import numpy as np

from dense_armor_ros.estimator import Estimate
from dense_armor_ros.estimator.labels import FREE, OK, is_alarm
from tools.simulation import Event
from tools.simulation.cell import CellRun

PART_OF_ARM = {"upper_arm": "upper_arm", "forearm": "forearm"} | dict.fromkeys(
    ("wrist_1", "wrist_2", "wrist_3"), "tool"
)


def pushes(run: CellRun) -> Iterator[tuple[Event, np.ndarray]]:
    """Each push, with the rows at which it has its full force."""
    for event in run.events:
        if event.kind == "push":
            yield event, np.flatnonzero((run.time > event.held[0]) & (run.time < event.held[1]))


def forces(run: CellRun, estimates: Sequence[Estimate]) -> str:
    """A push that is not found, or has a hidden component, counts as wrong."""
    errors, covered, named, bounded = [], [], [], []
    for event, rows in pushes(run):
        contacts = [contact for row in rows if (contact := estimates[row].contact)]
        bounded += [c.newtons <= event.force_n for c in contacts if np.isnan(c.force).any()]
        if event.force_n >= 50:
            parts = [PART_OF_ARM.get(contact.link) for contact in contacts]
            named.append(max(parts, key=parts.count, default=None) == event.link)
        if event.force_n >= 30 and event.link == "tool":
            error = np.reshape([c.force for c in contacts], (-1, 3)) - run.force[rows[0]]
            sizes = np.nan_to_num(np.linalg.norm(error, axis=1), nan=np.inf)
            errors.append(np.median(sizes) / event.force_n if contacts else np.inf)
            ratios = error / np.reshape([c.force_std for c in contacts], (-1, 3))
            covered += (np.abs(ratios[~np.isnan(ratios)]) < 2).tolist()
    return (
        f"{len(errors)} pushes at the tool from 30 N have a median error of "
        f"{np.median(errors):.1%}, and {np.mean(covered):.0%} of the components that are told are "
        f"within two deviations; link right for {sum(named)} / {len(named)} pushes from 50 N; "
        f'"at least" holds for {np.mean(bounded):.0%} of samples'
    )


def sensitivity(run: CellRun, estimates: Sequence[Estimate], said: Sequence[Estimate]) -> str:
    """`said` answers the same run with pushes of no force."""
    outcomes = []
    for event, rows in pushes(run):
        if limits := [limit for row in rows if (limit := said[row].sensitivity_n)]:
            alarmed = any(is_alarm(estimates[row].label) for row in rows)
            outcomes.append((event.force_n / np.median(limits), alarmed))
    counts = []
    for low, high in ((0, 0.25), (0.25, 0.5), (0.5, 0.75), (0.75, 1), (1, 1.5), (1.5, np.inf)):
        found = [alarmed for ratio, alarmed in outcomes if low <= ratio < high]
        counts.append(f"{sum(found)} / {len(found)} from {low}")
    return f"alarms by the force over the sensitivity: {', '.join(counts)}"


def masses(run: CellRun, estimates: Sequence[Estimate]) -> str:
    """As told one second after each pick. None told counts as a miss."""
    rows = np.searchsorted(run.time, [e.end + 1.0 for e in run.events if e.kind == "pick"])
    rows = rows[rows < len(run)]
    told = [(estimates[row].payload_kg, estimates[row].payload_std_kg) for row in rows]
    kg, std = np.array(told, float).T
    errors = np.nan_to_num(np.abs(kg - run.mass_kg[rows]), nan=np.inf)
    return (
        f"{np.sum(errors < 0.15)} of {len(errors)} parts within 0.15 kg, "
        f"{np.sum(errors < 2 * std)} within two deviations of {np.nanmedian(std):.2f} kg; "
        f"median error {np.median(errors):.2f} kg, largest {errors.max():.2f} kg"
    )


def creep(estimates: Sequence[Estimate], start: float) -> str:
    """How far the shoulder's alarm level rose while the arm was called clear."""
    levels: dict[bool, list[float]] = {False: [], True: []}
    for one in estimates:
        if (one.label, one.status) == (FREE, OK) and one.alarm_level is not None:
            levels[one.time > start].append(one.alarm_level[1])
    told = (e.time - start for e in estimates if e.time > start and (is_alarm(e.label) or e.drift))
    return (
        f"first alarm after {next(told, np.inf):.0f} s; median alarm level "
        f"{np.median(levels[False]):.2f} A before, {np.median(levels[True][-3000:]):.2f} A after"
    )
