"""The kinds of arm. Their drives, friction and sensors are estimates."""

from dataclasses import dataclass, replace

import numpy as np

STEP_S, STEPS_PER_TICK = 0.0025, 2
TICK_S = STEP_S * STEPS_PER_TICK
"""The controller's period."""

Pair = tuple[float, float]
"""For the joints up to the elbow, and for the wrist."""


@dataclass(frozen=True)
class Arm:
    urdf: str
    """Within example-robot-data."""
    home: tuple[float, ...]
    span: tuple[float, ...]
    """Of the goals on each side of `home`, in rad."""
    shoulder_elbow_wrist: tuple[int, int, int]
    tool: tuple[float, float, float]
    """In the last joint's frame, in m."""
    gripper_kg: float
    part_kg: float
    speed: float  # rad/s
    acceleration: float  # rad/s²
    coulomb: Pair  # N·m
    rotor: Pair  # kg·m²
    stiffness: Pair  # N·m/rad
    noise: Pair  # N·m
    nm_per_ampere: Pair | None = None
    """`None` for a torque sensor after the gear."""
    servo_rad_s: float = 45.0
    integral_rad_s: float = 4.0
    gear_ratio: float = 100.0
    encoder_bits: int = 19
    driver_hz: float = 60.0
    """The driver's filter on velocity and effort."""
    jitter_s: float = 0.0004
    force_scale: float = 1.0
    """A small arm is touched more gently."""

    def with_friction(self, factor: float) -> "Arm":
        return replace(self, coulomb=(factor * self.coulomb[0], factor * self.coulomb[1]))


@dataclass(frozen=True)
class Build:
    """One robot. `unit` seeds its tolerances, ripple, cables, program and its URDF's errors."""

    arm: Arm
    unit: int = 0


ARMS = {
    "panda": Arm(
        "panda_description/urdf/panda.urdf",
        home=(0, -0.1, 0, -1.9, 0, 1.9, 0.8),
        span=(1.3, 0.6, 0.6, 0.6, 0.9, 0.6, 1.3),
        shoulder_elbow_wrist=(1, 3, 5),
        tool=(0, 0, 0.24),
        gripper_kg=0.35,
        part_kg=1.0,
        speed=1.5,
        acceleration=5.0,
        coulomb=(3.0, 1.0),
        rotor=(0.6, 0.2),
        stiffness=(14e3, 5e3),
        noise=(0.04, 0.02),
        servo_rad_s=30.0,
        integral_rad_s=0.0,
    ),
    "ur5": Arm(
        "ur_description/urdf/ur5_robot.urdf",
        home=(0, -1.3, 1.5, -1.7, -1.57, 0),
        span=(1.4, 0.5, 0.6, 0.8, 0.8, 1.4),
        shoulder_elbow_wrist=(1, 2, 3),
        tool=(0, 0.24, 0),
        gripper_kg=1.0,
        part_kg=2.0,
        speed=1.6,
        acceleration=4.0,
        coulomb=(8.0, 2.0),
        rotor=(2.0, 0.25),
        stiffness=(25e3, 6e3),
        noise=(0.6, 0.15),
        nm_per_ampere=(12.0, 9.0),
    ),
    "z1": Arm(
        "z1_description/urdf/z1.urdf",
        home=(0, 1.4, -1.2, 0.3, 0, 0),
        span=(1.3, 0.5, 0.5, 0.7, 0.7, 1.3),
        shoulder_elbow_wrist=(1, 2, 3),
        tool=(0.19, 0, 0),
        gripper_kg=0.2,
        part_kg=0.6,
        speed=1.5,
        acceleration=5.0,
        coulomb=(1.3, 0.7),
        rotor=(0.1, 0.05),
        stiffness=(5e3, 3e3),
        noise=(0.15, 0.1),
        nm_per_ampere=(1.0, 1.0),
        servo_rad_s=25.0,
        integral_rad_s=0.0,
        gear_ratio=60.0,
        encoder_bits=15,
        force_scale=0.5,
    ),
}


def varied(arm: Arm, seed: int) -> Arm:
    """The same links with other drives, sensors, speeds and loads."""
    rng = np.random.default_rng(seed)

    def scaled(name: str, low: float, high: float) -> float | tuple[float, ...]:
        value = (np.array(getattr(arm, name)) * rng.uniform(low, high)).tolist()
        return tuple(value) if isinstance(value, list) else value

    ranges = {
        **dict.fromkeys(("coulomb", "noise", "stiffness", "gripper_kg", "part_kg"), (0.7, 1.3)),
        **dict.fromkeys(("speed", "acceleration", "gear_ratio", "driver_hz"), (0.75, 1.25)),
        "servo_rad_s": (0.8, 1.05),
    }
    return replace(arm, **{name: scaled(name, *bounds) for name, bounds in ranges.items()})
