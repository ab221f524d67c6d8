"""The pipeline's kernels against their references, on varied copies of a real run's calls."""

import copy
import sys
from collections import defaultdict
from dataclasses import is_dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dense_armor_ros.compiled import reference
from dense_armor_ros.estimator import StateEstimator, answer
from dense_armor_ros.estimator.alarm import rule
from dense_armor_ros.estimator.explain import evidence
from dense_armor_ros.estimator.learning import drift
from dense_armor_ros.estimator.model import buffer, free_effort, nuisance, uncertainty
from dense_armor_ros.estimator.model.learned import regressor
from dense_armor_ros.estimator.monitors import gains
from dense_armor_ros.estimator.signals import motion, score
from dense_armor_ros.estimator.teaching import history
from tools.analytic_arm import stretch

MODULES = answer, evidence, free_effort, history, drift, regressor, motion, score
MODULES += rule, buffer, nuisance, uncertainty, gains
KERNELS = {
    name: one
    for module in MODULES
    for name, one in vars(module).items()
    if callable(one) and reference(one) is not one and reference(one).__module__ == module.__name__
}
ANY_SIZE = {"add_process_noise", "carrying", "probability", "rule_probabilities"}
ANY_SIZE |= {"estimate_of", "features_of", "joined", "top_speed"}
KEPT = 12


def arrays_in(value):
    """Every array that can be reached from a value, with a way to replace it."""
    if isinstance(value, list):
        items, put = enumerate(value), value.__setitem__
    elif type(value).__module__.startswith("dense_armor_ros"):
        items, put = fields_of(value).items(), lambda name, new: setattr(value, name, new)
    else:
        return
    for key, item in list(items):
        if isinstance(item, np.ndarray):
            yield item, lambda new, key=key: put(key, new)
        else:
            yield from arrays_in(item)


def fields_of(value):
    names = value.__dataclass_fields__ if is_dataclass(value) else vars(value)
    return {name: getattr(value, name) for name in names}


def assert_close(found, wanted):
    if isinstance(wanted, dict):
        assert found.keys() == wanted.keys()
        assert_close([found[key] for key in wanted], list(wanted.values()))
    elif isinstance(wanted, list | tuple):
        for pair in zip(found, wanted, strict=True):
            assert_close(*pair)
    elif type(wanted).__module__.startswith("dense_armor_ros"):
        assert_close(fields_of(found), fields_of(wanted))
    elif isinstance(wanted, np.ndarray | float):
        np.testing.assert_allclose(found, wanted, rtol=1e-7, atol=1e-10)
    else:
        assert found == wanted


@pytest.fixture(scope="module")
def calls():
    """Some arguments of each kernel, from a run with touches, labels, a grip and a gap."""
    random, kept, counts = np.random.default_rng(0), defaultdict(list), defaultdict(int)

    def recording(name, kernel):
        def call(*arguments):
            counts[name] += 1
            hard = name == "scores_of" and kernel(*arguments).impact > 10.0
            restart = name == "follow_prediction" and arguments[2].restarted
            if hard or restart or random.random() < KEPT / counts[name]:
                kept[name].append(copy.deepcopy(list(arguments)))
            return kernel(*arguments)

        return call

    run = stretch(240.0)
    run.velocity[:, -1] = run.position[:, -1] = 0.0
    run.push(100.0, 101.0)
    run.strike(104.0)
    run.carry(2.0, run.during(120.0, 150.0), "part")
    run.drag(200.0, 215.0)
    with pytest.MonkeyPatch.context() as patch:
        for module in [one for name, one in sys.modules.items() if ".estimator." in name]:
            for name, kernel in KERNELS.items():
                if vars(module).get(name) is kernel:
                    patch.setattr(module, name, recording(name, kernel))
        estimator = StateEstimator()
        for sample, label in run:
            if not 110.0 < sample.time < 111.0:
                estimator.update(sample, label if 95.0 < sample.time < 105.0 else None)
    return kept


def test_every_module_has_a_kernel():
    homes = {reference(kernel).__module__ for kernel in KERNELS.values()}
    assert homes == {module.__name__ for module in MODULES}


@pytest.mark.slow
@pytest.mark.parametrize("name", KERNELS)
@given(seed=st.integers(0, 10**6))
def test_a_kernel_agrees_with_its_reference(calls, name, seed):
    random = np.random.default_rng(seed)
    arguments = copy.deepcopy(calls[name][seed % len(calls[name])])
    for array, _ in arrays_in(arguments):
        if array.dtype == float:
            array *= random.lognormal(0.0, 0.3, array.shape)
    if name == "unexplained" and seed % 2:
        arguments[3] = random.normal(size=(5, *arguments[0].shape)) * arguments[0]
    if name == "kalman_step":
        root = arguments[0].covariance
        root[:] = np.einsum("abj,cbj->acj", root, root)
    twin = copy.deepcopy(arguments)
    assert_close(KERNELS[name](*arguments), reference(KERNELS[name])(*twin))
    assert_close(arguments, twin)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(KERNELS.keys() - ANY_SIZE))
def test_a_kernel_refuses_a_short_array_that_it_reads(calls, name):
    arguments, refused = calls[name][-1], 0
    wanted = KERNELS[name](*copy.deepcopy(arguments))
    for index in range(len(list(arrays_in(arguments)))):
        damaged = copy.deepcopy(arguments)
        array, replace = list(arrays_in(damaged))[index]
        replace(array[..., :-1].copy())
        try:
            found = KERNELS[name](*damaged)
        except (ValueError, IndexError):
            refused += 1
        else:
            assert_close(found, wanted)
    assert refused


def test_a_term_that_names_no_signal_is_refused():
    terms = regressor.Regressor(3)
    terms.factors[0, 1, 0] = 10**6
    with pytest.raises(IndexError):
        regressor.predict(terms, np.ones((motion.MOTION_ROWS, 3)))
