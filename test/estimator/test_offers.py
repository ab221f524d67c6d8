"""Several descriptions on one topic."""

import re

import pytest
from support.described import TEXT, answers, described, untouched

from dense_armor_ros.estimator import StateEstimator
from dense_armor_ros.estimator.offers import Offers
from tools.simulation.cell import urdf_text

pytestmark = pytest.mark.slow

OTHERS = {
    "another robot": '<robot name="camera"><link name="lens"/></robot>',
    "masses are not real": re.sub("<inertial>.*?</inertial>", "", TEXT, flags=re.DOTALL),
    "does not fit|fits the efforts better": TEXT.replace('rpy="0 0 0"', 'rpy="1.57 0 0"', 1),
    "better": TEXT.replace('"wrist_3_joint"', '"another_joint"'),
}


def offered(*texts):
    offers = Offers()
    for text in texts:
        offers.add(text)
    return offers


@pytest.mark.parametrize("cause", OTHERS)
def test_one_that_fits_worse_changes_nothing_and_is_judged_once(cause):
    estimator, offers = described(), offered(OTHERS[cause])
    before = estimator.urdf.observer
    (refusal,) = offers.judge(estimator)
    assert re.search(cause, refusal) and estimator.urdf.observer is before
    assert list(offers.judge(estimator)) == estimator.urdf.warnings == []


def test_a_new_description_of_the_same_arm_is_taken():
    estimator = described()
    assert list(offered(urdf_text(gripper=True)).judge(estimator)) == [""]
    assert "tool" in estimator.urdf.description.links


def test_from_cold_the_one_that_fits_is_found_although_it_came_last():
    estimator, offers = StateEstimator(), offered(*OTHERS.values(), TEXT)
    for second in range(30):
        list(offers.judge(estimator))
        for sample, _ in untouched().between(second, second + 1):
            estimator.update(sample)
    assert estimator.urdf.text == described().urdf.text and not estimator.urdf.problem
    assert answers(estimator, untouched().between(30, 32))[-1].sensitivity_n > 0
