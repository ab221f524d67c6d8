"""Every learner. One that is listed here is saved, restored and checked by the contract suite."""

from typing import Any

from .codebook_index import CodebookIndex
from .cusum import CUSUMDriftDetector
from .drift_adaptive import DriftAdaptiveClassifier
from .error_rise import ErrorRise
from .knn import MetricKNNClassifier
from .lego import LEGO
from .lvq import LVQClassifier
from .markov_filter import MarkovFilter
from .naive_bayes import OnlineGaussianNB
from .neural_gas import NeuralGas
from .oasis import OASIS
from .platt_scaling import OnlinePlattScaling
from .pola import POLA
from .softmax_regression import OnlineSoftmaxRegression
from .state import State, Stateful, decode
from .temperature_scaling import OnlineTemperatureScaling

REGISTRY: dict[str, type[Stateful]] = {
    learner.__name__: learner
    for learner in (
        OnlineGaussianNB,
        OnlineSoftmaxRegression,
        MetricKNNClassifier,
        LVQClassifier,
        OASIS,
        LEGO,
        POLA,
        OnlinePlattScaling,
        OnlineTemperatureScaling,
        MarkovFilter,
        CUSUMDriftDetector,
        DriftAdaptiveClassifier,
        NeuralGas,
        CodebookIndex,
    )
}


def restore(state: State) -> Any:
    """The learner whose `get_state` gave `state`. It continues exactly as that one would.

    Raises `ValueError` when `state` does not have the form of one.
    """
    try:
        REGISTRY[state["class"]]
        return decode(state, {**REGISTRY, ErrorRise.__name__: ErrorRise})
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ValueError(f"not the state of a known learner: {error!r}") from error
