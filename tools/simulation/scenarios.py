"""The scenarios. Each adds to a script that already holds the warm-up."""

import zlib
from collections.abc import Callable

import numpy as np

from .driver import add_noise, record
from .motion import Program
from .run import Run
from .script import Grip, Script, random_touch, scatter

WARM_UP_S = 180.0
CYCLE_S = 3.0


def free(script: Script) -> None:
    """Three more minutes in which nothing touches the arm."""
    script.program.work(180.0)


def pushes(script: Script) -> None:
    """Three minutes of pushes of 15 to 60 N that build up over 0.2 to 1 s."""
    work_with(script, ("push",), 180.0)


def impacts(script: Script) -> None:
    """Three minutes of impacts that peak at 50 to 200 N within 5 to 20 ms."""
    work_with(script, ("impact",), 180.0)


def clamp(script: Script) -> None:
    """Two clamps of 60 s: one on an arm at rest, one that begins while it is still braking."""
    program = script.program
    for after_stop_s in (2.0, -0.4):
        program.move()
        touch = random_touch(program.rng, "clamp", program.time + after_stop_s, hold_s=60.0)
        script.touches.append(touch)
        program.wait(touch.end + 1.0 - program.time)
        program.work(20.0)


def drag(script: Script) -> None:
    """Two drags of 20 s against an arm that keeps moving."""
    program = script.program
    for _ in range(2):
        script.touches.append(random_touch(program.rng, "drag", program.time + 1.0, hold_s=20.0))
        program.keep_moving(24.0)
        program.work(20.0)


def payload(script: Script) -> None:
    """An unannounced payload of 1 to 3 kg; a minute later, 90 s of pushes while it is held."""
    grip(script, script.program.rng.uniform(1.0, 3.0))
    script.program.work(60.0)
    work_with(script, ("push",), 90.0)


def pick_and_place(script: Script) -> None:
    """Four minutes of a named part of 1 to 3 kg, picked or placed every 3 s, with pushes."""
    program = script.program
    start, mass_kg = program.time, program.rng.uniform(1.0, 3.0)
    for cycle in range(80):
        program.move(within_s=CYCLE_S - 0.5)
        program.wait(start + (cycle + 1) * CYCLE_S - 0.5 - program.time)
        grip(script, *((0.0, "") if cycle % 2 else (mass_kg, "part")))
    script.touches.extend(scatter(program.rng, ("push",), start, program.time))


SCENARIOS: dict[str, Callable[[Script], None]] = {
    scenario.__name__: scenario
    for scenario in (free, pushes, impacts, clamp, drag, payload, pick_and_place)
}


def work_with(script: Script, kinds: tuple[str, ...], seconds: float) -> None:
    """Ordinary operation with touches of these kinds."""
    program = script.program
    script.touches.extend(scatter(program.rng, kinds, program.time, program.time + seconds))
    program.work(seconds)


def grip(script: Script, mass_kg: float, name: str | None = None) -> None:
    """Dwell for half a second and change what is held. The name comes only roughly on time."""
    program = script.program
    script.grips.append(Grip(program.time + 0.2, mass_kg, name, program.rng.uniform(0.0, 0.1)))
    program.wait(0.5)


def run_scenario(
    name: str,
    seed: int,
    rate_hz: float = 100.0,
    sensing: str = "torque",
    warm_up_s: float = WARM_UP_S,
) -> Run:
    """Untouched ordinary operation for `warm_up_s`, then the scenario."""
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    script = Script(Program(rng))
    script.program.work(warm_up_s)
    SCENARIOS[name](script)
    return add_noise(record(script, rate_hz, sensing), rng, sensing)
