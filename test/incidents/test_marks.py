import pytest
from support.facts import incident

from dense_armor_ros.estimator import InputError
from dense_armor_ros.incidents.marks import NewClass, Unconfirmed, known_classes, marked

KNOWN = known_classes([incident(mark="grasp_ok"), incident(label="link5")])


@pytest.mark.parametrize(
    "typo", ["fre", "fere", "freee", "frre", "colision", "Grasp OK", "grasp-ok", "Link5", "lnk5"]
)
def test_a_near_miss_of_a_known_name_is_refused_even_as_a_new_class(typo):
    with pytest.raises(InputError, match="is nearly"):
        marked([incident()], typo, KNOWN, new_class=True)


@pytest.mark.parametrize("name", ["slip", "link6", "grasp_bad", "jam"])
def test_a_new_class_needs_saying_so(name):
    with pytest.raises(NewClass):
        marked([incident()], name, KNOWN)
    assert marked([incident()], name, KNOWN, new_class=True)[0].mark == name


@pytest.mark.parametrize("hard", [{"peak": 8.0}, {"impact": 4.0}, {"over_limit": True}])
def test_free_on_a_hard_alarm_needs_confirming_and_no_other_mark_does(hard):
    incidents = [incident(0), incident(1, **hard)]
    with pytest.raises(Unconfirmed, match=incidents[1].id):
        marked(incidents, " Free", KNOWN)
    assert {one.mark for one in marked(incidents, " Free", KNOWN, confirmed=True)} == {"free"}
    assert {one.mark for one in marked(incidents, "grasp_ok", KNOWN)} == {"grasp_ok"}


def test_an_alarm_that_was_excused_as_harmless_can_be_corrected():
    assert marked([incident(expected=True, harmless=True)], "contact", KNOWN)[0].mark == "contact"
