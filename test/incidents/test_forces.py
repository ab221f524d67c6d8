import pytest
from support.described import described, pushed
from support.recorded import Recorded


@pytest.mark.slow
def test_with_a_urdf_an_incident_has_the_link_and_the_newtons(tmp_path):
    run = pushed()
    recorded = Recorded(described(), run, str(tmp_path))
    assert recorded.kept() == recorded.published

    def during(link):
        (push,) = (event for event in run.events if event.kind == "push" and event.link == link)
        return next(one for one in recorded.published if one.start < push.held[1] < one.end)

    forearm, upper_arm = during("forearm"), during("upper_arm")
    assert (forearm.link, forearm.frame) == ("forearm", "base")
    # The joints feel the same from 80 N at 0.3 m as from 42 N at the link's end, at 0.571 m.
    assert 42 < forearm.newtons < 80 and None in forearm.force
    assert f"at least {forearm.newtons:.0f} N; link forearm" in forearm.line()
    assert None in upper_arm.force and "at least" in upper_arm.line()
