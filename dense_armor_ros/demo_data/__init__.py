"""Two simulated recordings of a six-joint arm, made by `python -m tools.make_demo_bag`.

Both have pushes (`contact`), impacts (`collision`) and a named payload. The labels come from the
forces that the simulator applied.
"""

from pathlib import Path

TRAIN = Path(__file__).with_name("train")
TEST = Path(__file__).with_name("test")

JOINT_TOPIC = "/joint_states"
LABEL_TOPIC = "/label"
PAYLOAD_TOPIC = "/state_estimator/payload"
