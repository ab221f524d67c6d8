"""The state in a word or two, and why, for someone across the room."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..estimator.labels import ADAPTING, COLLISION, CONTACT, NO_DATA, UNFAMILIAR, WARMING_UP
from ..ros import conditions as found
from ..ros.guard import machine

GOOD, CAUTION, HALT, UNSURE = "good", "caution", "halt", "unsure"

WORDS = {
    COLLISION: "The arm has hit something.",
    CONTACT: "Something has touched the arm.",
    found.EFFORT_LIMIT: "A joint went past its effort limit.",
    found.LATCHED: "The collision latch is set.",
    NO_DATA: "The robot's joint states were missing or unusable.",
    found.DROPPED_SAMPLES: "Some joint states went unchecked.",
    found.PAST_COLLISION: "There has been a collision.",
    WARMING_UP: "It is still learning the arm, and feels no touch yet.",
    UNFAMILIAR: "This motion is new to it, so it feels less.",
    ADAPTING: "The arm or its load has changed, and it is learning that.",
    found.INSENSITIVE: "Here it could not feel the force that is required.",
    found.EXPECTED_CONTACT: "The arm touches something, as expected.",
    machine.STARTED: "The guard has just started.",
    machine.ENDED: "The guard is shutting down.",
    machine.SILENT: "The estimator fell silent.",
    machine.SECOND_ESTIMATOR: "Two estimators speak for this arm.",
    machine.TOO_FAST: "The arm did not slow down.",
    machine.NOT_ALLOWED: "It has to learn the arm first, and feels no touch until then.",
    machine.DID_NOT_STOP: "The arm moved during the stop.",
    machine.UNCONFIRMED: "Nothing confirmed that the arm stands.",
    machine.RETREAT: "The arm was asked to retreat.",
}
_FORCES = {COLLISION, CONTACT, found.EFFORT_LIMIT}
_OF_STARTING = {machine.STARTED, machine.SILENT, NO_DATA}
# The first that holds gives the title, where there is no guard.
_UNGUARDED = {
    COLLISION: (HALT, "Collision"),
    found.LATCHED: (HALT, "Collision"),
    found.EFFORT_LIMIT: (HALT, "Effort limit"),
    CONTACT: (HALT, "Contact"),
    NO_DATA: (UNSURE, "No data"),
    found.DROPPED_SAMPLES: (UNSURE, "Gaps in the data"),
    WARMING_UP: (CAUTION, "Warming up"),
    found.EXPECTED_CONTACT: (CAUTION, "Expected contact"),
}


class Headline(NamedTuple):
    tone: str
    title: str
    why: str = ""
    advice: str = ""
    press: str = ""
    """The action that the advice asks for."""


def headline(
    summary: Mapping[str, Any] | None, guard: Mapping[str, Any] | None, had_guard: bool
) -> Headline:
    """A node that is silent is `None`."""
    if summary is None:
        why = "Nothing watches for a touch."
        if guard and guard["state"] == machine.STOPPED and not guard["shadow"]:
            why += " The guard has asked the robot to stop."
        return Headline(UNSURE, "Estimator silent", why, "Start it, in this panel's namespace.")
    if guard is None and had_guard:
        why = "Nothing would stop the robot, and it may be moving."
        return Headline(UNSURE, "Guard silent", why, "Stop the robot, and start the guard again.")
    if guard is None:
        return _unguarded(summary, "No guard is running, so nothing here stops the robot.")
    if guard["shadow"]:
        return _unguarded(summary, "The guard is in shadow, so it never stops the robot.")
    state = guard["state"]
    if state == machine.RUNNING:
        why = _in_words(one for one in summary["conditions"] if one != found.PAST_COLLISION)
        tone = CAUTION if why or guard["errors"] else GOOD
        return Headline(tone, "Running", why or "No touch is felt.")
    if state == machine.SLOWED:
        advice = "Let it run untouched." if guard["slow_for"] != [found.INSENSITIVE] else ""
        if not guard["slows"]:
            advice = "It runs at full speed, since nothing slows this robot. Keep the cell clear."
        title = "Slowed" if guard["slows"] else "Not slowed"
        return Headline(CAUTION, title, _in_words(guard["slow_for"]), advice)
    if state == machine.RETREATING:
        return Headline(CAUTION, "Retreating", "The arm backs out along its path.", "Stand clear.")
    if state == machine.OVERRIDDEN:
        why = "Someone holds the override. A touch does not stop the arm."
        return Headline(CAUTION, "Moving under override", why, "Stand clear.")
    return _stopped(summary, guard)


def _stopped(summary: Mapping[str, Any], guard: Mapping[str, Any]) -> Headline:
    causes, active = guard["causes"], set(guard["active"])
    if machine.STARTED in causes:
        # That the estimator was not up at once is no news, nor the start beside a real cause.
        causes = [one for one in causes if one in active or one not in _OF_STARTING]
    why = _in_words(causes or guard["causes"][:1])
    if machine.DID_NOT_STOP in active:
        return Headline(HALT, "Did not stop", why, "Press the emergency stop.")
    return Headline(HALT, "Stopped", why, *_next_step(summary, guard, active))


def _next_step(
    summary: Mapping[str, Any], guard: Mapping[str, Any], active: set[str]
) -> tuple[str, str]:
    if active & _FORCES:
        return "The force may still be there. Take it away, or press Retreat.", "retreat"
    if found.LATCHED in active:
        return "Look into the cell, and press Clear collision.", "clear_collision"
    if NO_DATA in active:
        return summary["reason"], ""
    if machine.NOT_ALLOWED in active:
        return "Clear the cell, and press Allow warm-up.", "allow_warm_up"
    if active:
        return "It can resume once that is over.", ""
    if "resume" in guard["needs"]:
        return "Look into the cell, and press Resume.", "resume"
    return "It goes on by itself in a moment.", ""


def _unguarded(summary: Mapping[str, Any], advice: str) -> Headline:
    conditions = set(summary["conditions"]) - {found.PAST_COLLISION}
    rest = (CAUTION, "Less sensitive") if conditions else (GOOD, "No contact")
    tone, title = next((_UNGUARDED[one] for one in _UNGUARDED if one in conditions), rest)
    why = summary["reason"] if NO_DATA in conditions else _in_words(sorted(conditions))
    return Headline(tone, title, why, advice, "clear_collision" * (found.LATCHED in conditions))


def _in_words(causes: Iterable[str]) -> str:
    causes = list(causes)
    # One event raises all three.
    said = {CONTACT, found.PAST_COLLISION} if COLLISION in causes else set()
    return " ".join(WORDS.get(one, f"{one}.") for one in causes if one not in said)
