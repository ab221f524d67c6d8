"""What a payload's name excuses."""

import numpy as np

from dense_armor_ros.estimator.explain.grips import Grips

WEIGHT, ERROR, SCALE = np.array([80.0, 0.0]), np.array([0.0, 20.0]), np.ones(2)


def test_the_efforts_may_stay_as_they_were_before_the_name():
    grips = Grips(2)
    grips.named(WEIGHT, ERROR, SCALE)
    assert grips.handover.tolist() == [80.0, 20.0]


def test_but_not_a_residual_that_was_near_an_alarm():
    grips = Grips(2)
    grips.alert_s = 0.5
    grips.named(WEIGHT, ERROR, SCALE)
    assert grips.handover.tolist() == [80.0, 0.0]
