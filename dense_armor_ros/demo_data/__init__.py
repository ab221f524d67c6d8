"""Two simulated recordings of a pick-and-place cell, made by `python -m tools.make_demo_bag`.

Both have pushes (`contact`) and impacts (`collision`) on the tool and the forearm, and a named part
of 1.5 kg. Efforts are motor currents. The labels come from the forces that the simulator applied.
"""

from pathlib import Path

TRAIN = Path(__file__).with_name("train")
TEST = Path(__file__).with_name("test")
URDF = Path(__file__).with_name("arm.urdf")
"""The arm without its gripper."""
URDF_PARAMETERS = Path(__file__).with_name("arm.yaml")
"""The gains of its drives, and its tool point."""

JOINT_TOPIC = "/joint_states"
LABEL_TOPIC = "/label"
PAYLOAD_TOPIC = "/state_estimator/payload"
