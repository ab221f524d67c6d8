"""The demo's teaching step: ten good grasps and ten slips are shown, and then told apart."""

import sys

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.offline.tables import Table
from dense_armor_ros.offline.training import train
from tools.analytic_arm import Stretch
from tools.teaching.tasks import grasps


def outcomes(estimator: StateEstimator, run: Stretch) -> list[tuple[str, str, str, str]]:
    """For each alarm: its true label, its class, whether it stops the robot, and its likeness."""
    rows, truth, stops = [], "free", False
    for sample, label in run:
        estimate = estimator.update(sample)
        if (episode := estimate.episode) and episode.end is None:
            truth, stops = truth if label == "free" else label, stops or not estimate.excused
        elif episode:
            (like,) = estimator.nearest_examples(1)
            action = "stops" if stops else "goes on"
            rows.append((truth, episode.label, action, f"{like.label}, {like.source}"))
            truth, stops = "free", False
    return rows


def main() -> int:
    print("Teaching ten good grasps and ten slips of a simulated gripper. grasp_ok is harmless.")
    estimator = train([list(grasps(20, seed=1))], {"classes.harmless": ["grasp_ok"]})
    print("In four new cycles a person also pushes the arm, which was never taught.\n")
    rows = outcomes(estimator, grasps(4, seed=2, pushed=True))
    print(Table(("Truth", "Called", "The robot", "Nearest example"), rows, text_columns=4))
    right = sum(truth == called for truth, called, *_ in rows)
    print(f"\n{right} of {len(rows)} alarms got the right label. docs/teaching.md says how.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
