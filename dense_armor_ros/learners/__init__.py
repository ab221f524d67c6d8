"""Online learners on feature vectors. They know nothing of robots."""

from .base import Classifier, Learner
from .codebook_index import CodebookIndex
from .cusum import CUSUMDriftDetector
from .drift_adaptive import DriftAdaptiveClassifier
from .knn import MetricKNNClassifier, Neighbor
from .lego import LEGO
from .lvq import LVQClassifier
from .markov_filter import MarkovFilter
from .metric import MetricLearner
from .naive_bayes import OnlineGaussianNB
from .neural_gas import NeuralGas
from .oasis import OASIS
from .platt_scaling import OnlinePlattScaling
from .pola import POLA
from .registry import REGISTRY, restore
from .softmax_regression import OnlineSoftmaxRegression
from .temperature_scaling import OnlineTemperatureScaling

__all__ = [
    "LEGO",
    "OASIS",
    "POLA",
    "REGISTRY",
    "CUSUMDriftDetector",
    "Classifier",
    "CodebookIndex",
    "DriftAdaptiveClassifier",
    "LVQClassifier",
    "Learner",
    "MarkovFilter",
    "MetricKNNClassifier",
    "MetricLearner",
    "Neighbor",
    "NeuralGas",
    "OnlineGaussianNB",
    "OnlinePlattScaling",
    "OnlineSoftmaxRegression",
    "OnlineTemperatureScaling",
    "restore",
]
