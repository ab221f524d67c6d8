"""A URDF with every kind of joint."""

import numpy as np

KINDS = ("fixed", "continuous", "prismatic", "fixed", "revolute", "revolute", "fixed")
MOVING = ["j1", "j2", "j4", "j5"]


def chain(random, mimic=""):
    """A tilted mount, then every kind of joint, with every origin and inertia turned at random."""

    def numbers():
        return " ".join(f"{value:.3f}" for value in random.uniform(-1, 1, 3))

    parts = ['<link name="l0"/>']
    for n, kind in enumerate(KINDS):
        axis = random.normal(size=3)
        parts.append(
            f'<link name="l{n + 1}"><inertial><mass value="{random.uniform(1, 5):.2f}"/>'
            f'<origin xyz="{numbers()}" rpy="{numbers()}"/><inertia ixx=".3" ixy=".01" ixz=".02" '
            f'iyy=".2" iyz=".03" izz=".4"/></inertial></link><joint name="j{n}" type="{kind}">'
            f'<parent link="l{n}"/><child link="l{n + 1}"/><origin xyz="{numbers()}" '
            f'rpy="{numbers()}"/><axis xyz="{" ".join(map(str, axis / np.linalg.norm(axis)))}"/>'
            f'<limit lower="-3" upper="3" effort="1" velocity="1"/>{mimic * (n == 5)}</joint>'
        )
    return f'<robot name="chain">{"".join(parts)}</robot>'
