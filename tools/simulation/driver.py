"""Turns true values into what an arm's sensors and driver would publish."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from dense_armor_ros.estimator.labels import FREE
from dense_armor_ros.estimator.sample import Array

from .physics import HANDOVER_S, JOINTS, TICK_S, Trace, force_profile, simulate
from .run import Event, Run
from .script import Script, Touch

SENSING = ("torque", "current")
"""Torque sensors after the gears, in N·m, or motor currents, in A."""

TOUCH_N = 1.0
GEAR_RATIO = 101
FILTER_S = 0.002
SEAL_SHARE = 0.08  # of a joint's friction arises beyond its torque sensor
NM_PER_AMPERE = np.array([11.0, 11.0, 9.5, 5.0, 5.0, 4.5])
TORQUE_GAIN = np.array([1.01, 0.985, 1.02, 0.99, 1.015, 0.98])
TORQUE_OFFSET = np.array([0.3, -0.5, 0.25, -0.08, 0.1, 0.05])
RIPPLE_NM = np.array([0.15, 0.15, 0.1, 0.03, 0.03, 0.02])
NOISE = {
    "torque": np.array([0.12, 0.12, 0.08, 0.03, 0.03, 0.02]),
    "current": np.array([0.05, 0.05, 0.04, 0.02, 0.02, 0.02]),
}
WANDER_S = 60.0  # sensor offsets wander with temperature, by half the noise

# Powers of two, because they compress well in a bag.
EFFORT_STEP = {"torque": 2.0**-6, "current": 2.0**-8}
POSITION_STEP = 2.0**-16
VELOCITY_STEP = 2.0**-11
VELOCITY_NOISE = 0.001


def record(script: Script, rate_hz: float = 100.0, sensing: str = "torque") -> Run:
    """Simulate a script and sample it, still without the noise that `add_noise` gives."""
    if not 0 < rate_hz <= 1 / TICK_S:
        raise ValueError(f"the rate must be above 0 and at most {1 / TICK_S:g} Hz, not {rate_hz}")
    trace = simulate(script)
    # A driver publishes the controller's latest values; it does not average between messages.
    ticks = np.arange(0, len(trace.position) - 0.5, 1 / (rate_hz * TICK_S)).round().astype(int)
    time = (ticks * TICK_S).round(6)
    velocity = np.diff(trace.position, axis=0, prepend=trace.position[:1]) / TICK_S

    labels, events = np.full(len(ticks), FREE, dtype=object), []
    for touch in script.touches:
        event = _touch_event(touch)
        # An impact that falls between two samples still labels the next one.
        first = np.searchsorted(time, event.start)
        labels[first : max(first + 1, np.searchsorted(time, event.end, "right"))] = touch.label
        events.append(event)

    named = any(grip.name is not None for grip in script.grips)
    payloads = np.full(len(ticks), "" if named else None, dtype=object)
    for grip in script.grips:
        kind, end = "pick" if grip.mass_kg else "place", grip.time + HANDOVER_S
        events.append(Event(kind, grip.time, end, 9.81 * grip.mass_kg, "payload", (end, end)))
        if grip.name is not None:
            payloads[time >= grip.time + grip.name_lag_s] = grip.name

    return Run(
        JOINTS,
        time,
        trace.position[ticks],
        _filtered(velocity)[ticks],
        _filtered(_effort(trace, sensing))[ticks],
        labels.tolist(),
        payloads.tolist(),
        sorted(events, key=lambda event: event.start),
    )


def add_noise(run: Run, rng: np.random.Generator, sensing: str = "torque") -> Run:
    """The run with noise, wandering offsets and quantisation."""
    shape = run.effort.shape
    keep = np.exp(-np.mean(np.diff(run.time)) / WANDER_S)
    wander = lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=shape), axis=0)
    effort = run.effort + NOISE[sensing] * (rng.normal(size=shape) + 0.5 * wander)
    position = run.position + rng.normal(0, POSITION_STEP / 3, shape)
    velocity = run.velocity + rng.normal(0, VELOCITY_NOISE, shape)
    return replace(
        run,
        position=_quantised(position, POSITION_STEP),
        velocity=_quantised(velocity, VELOCITY_STEP),
        effort=_quantised(effort, EFFORT_STEP[sensing]),
    )


def _touch_event(touch: Touch) -> Event:
    """It lasts while the force is at least `TOUCH_N`."""
    first, force = force_profile(touch)
    start, end = ((first + np.flatnonzero(force >= TOUCH_N)[[0, -1]]) * TICK_S).round(6).tolist()
    held = touch.start + touch.rise_s, touch.end - touch.fall_s
    return Event(touch.kind, start, end, float(force.max()), touch.link, held)


def _effort(trace: Trace, sensing: str) -> Array:
    # A strain-wave gear ripples twice per motor turn, and more under load.
    wave = np.sin(2 * GEAR_RATIO * trace.position)
    ripple = wave * (RIPPLE_NM + 0.005 * np.abs(trace.gear_torque))
    if sensing == "current":
        return (trace.motor_torque + 2 * ripple) / NM_PER_AMPERE
    return TORQUE_GAIN * (trace.gear_torque + SEAL_SHARE * trace.friction) + TORQUE_OFFSET + ripple


def _filtered(values: Array) -> Array:
    keep = np.exp(-TICK_S / FILTER_S)
    return lfilter([1 - keep], [1, -keep], values, axis=0, zi=keep * values[:1])[0]


def _quantised(values: Array, step: float) -> Array:
    return np.round(values / step) * step
