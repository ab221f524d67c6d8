import pytest
from support.needs_ros import require_ros

require_ros()

from support.worn import FRICTION_TIMES, model, worn


@pytest.mark.slow
def test_a_worn_joint_is_named_in_the_drift_alarm_and_the_diagnostics(lab):
    probe = lab.node({"model_path": model(), "save.automatic": False})
    probe.send(sample for sample, _ in worn())
    probe.logged("alarm: dynamics drift: against the model's own, joint2 has dry friction 1.")
    probe.spin(1.1)
    report = probe.report()
    assert "joint2 has dry friction" in report["message"] and "joint1" not in report["message"]
    dry = [float(report[f"wear: joint{number}"].split()[2][:4]) for number in (1, 2)]
    assert dry == pytest.approx([1.0, FRICTION_TIMES], abs=0.12)
