"""What the commands and the node need of the rigid-body model, beside `StateEstimator.urdf`."""

from .model.rigid.calibration import JointFit, calibrate_gains, gains_caveat, joint_fits
from .model.rigid.description import import_pinocchio, read_description

__all__ = [
    "JointFit",
    "calibrate_gains",
    "gains_caveat",
    "import_pinocchio",
    "joint_fits",
    "read_description",
]
