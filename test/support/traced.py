"""Traces made by hand."""

from dense_armor_ros.offline.answers import Answers


def trace_one(trace, truth, estimate, joints):
    answers = Answers(1, len(joints))
    answers.add(truth, estimate)
    trace.extend(answers.columns(), joints, [estimate])
