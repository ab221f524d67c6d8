"""Saved state back into objects, and the checks that state from a file must pass first."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..learners.state import State, Stateful, decode
from .intake import Reading
from .knowledge import Knowledge
from .parameters import Parameters
from .teaching.evidence import evidence_of


def restore_knowledge(state: State) -> Knowledge:
    """The inverse of `Knowledge.get_state`. It builds this package's own classes only."""
    knowledge = decode(state, {kind.__name__: kind for kind in _own_subclasses(Stateful)})
    if not isinstance(knowledge, Knowledge):
        raise TypeError("the state is not an estimator's")
    return knowledge


def check_state(state: State, parameters: Parameters) -> None:
    """Fail now, rather than on the robot, if the state is incomplete, not finite or misshapen."""
    knowledge = restore_knowledge(state)
    fresh = Knowledge(knowledge.joints, parameters).get_state()
    expected = {
        node["class"]: set(node["attributes"]) for node in _nodes(fresh) if _is_object(node)
    }
    for node in _nodes(state):
        if isinstance(node, np.ndarray) and not np.isfinite(node).all():
            raise ValueError("it holds values that are not finite")
        if _is_object(node) and (
            lost := expected.get(node["class"], set()) - {*node["attributes"]}
        ):
            raise ValueError(f"{node['class']} lacks {', '.join(sorted(lost))}")
    if knowledge.joints:
        try_out(knowledge, parameters)


def try_out(knowledge: Knowledge, parameters: Parameters) -> None:
    """Put one made-up reading through knowledge that is then thrown away."""
    evidence = np.ones(len(knowledge.joints))
    if knowledge.features is not None:
        reading = Reading(0.0, 0.01, True, evidence, evidence, evidence, False)
        knowledge.features.observe(reading, None, knowledge.clock, parameters)
        evidence = evidence_of(knowledge.features.bands, False)
    knowledge.teacher.probabilities(evidence, parameters)


def _is_object(node: Any) -> bool:
    return isinstance(node, dict) and "class" in node


def _nodes(tree: Any) -> Iterator[Any]:
    yield tree
    if isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _nodes(branch)


def _own_subclasses(base: type) -> Iterator[type]:
    kinds: list[type] = base.__subclasses__()
    for kind in kinds:
        if kind.__module__.startswith("dense_armor_ros."):
            yield kind
            yield from _own_subclasses(kind)
