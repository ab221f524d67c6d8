"""The sections for the learners. Their arguments are not here, since the parameters give them."""

from math import inf
from typing import Any

import numpy as np

from ..teaching.examples import PER_CLASS
from ..teaching.free_scores import BLOCKS
from .fields import (
    BOOL,
    F4,
    F8,
    GENERATOR,
    I4,
    I8,
    INDEX,
    LIST,
    TEXT,
    TUPLE,
    U8,
    Field,
    Form,
    Section,
    Values,
)

_FEATURES = Field("features", I8, attribute="n_features", low="inputs", high="inputs")
_CLASSES = Field("classes", TEXT, ("classes",), attribute="_class_index", form=INDEX)
_BY_CLASS = ("classes", "features")
_SQUARE = ("features", "features")


def _owners(members: list[list[int]]) -> list[int]:
    owner = {row: code for code, rows in enumerate(members) for row in rows}
    return [owner[row] for row in range(len(owner))]


def _members(owners: Any) -> list[list[int]]:
    return [np.flatnonzero(owners == code).tolist() for code in np.unique(owners)]


def _lvq_problem(values: Values) -> str:
    if len(np.unique(values["prototype_classes"])) != len(values["classes"]):
        return "a class has no prototype"
    return "" if len(values["omegas"]) in (1, len(values["prototypes"])) else "metrics are missing"


CLASSIFIERS = {
    "softmax": Section(
        "softmax",
        1,
        "Softmax regression, with the bias last.",
        (
            _FEATURES,
            _CLASSES,
            Field("weights", F8, ("classes", "inputs_and_bias")),
            Field(
                "squared_gradients",
                F8,
                ("classes", "inputs_and_bias"),
                attribute="_squared_gradients",
                low=1,
            ),
        ),
    ),
    "naive_bayes": Section(
        "naive_bayes",
        1,
        "Gaussian naive Bayes.",
        (
            _FEATURES,
            _CLASSES,
            Field("counts", F8, ("classes",), low=1, form=LIST),
            Field("means", F8, _BY_CLASS),
            Field("squared_deviations", F8, _BY_CLASS),
            Field("variances", F8, _BY_CLASS, attribute="_spreads"),
        ),
    ),
    "knn": Section(
        "knn",
        1,
        "The window of k-NN, one sample a column.",
        (
            _FEATURES,
            _CLASSES,
            Field("window", F8, ("features", "window"), attribute="_window"),
            Field("window_classes", I4, ("window",), attribute="_codes", low=0, below="classes"),
            Field("seen", I8, attribute="_seen", low=0),
            Field("targets", F8, (2,), low=0, optional=True, form=TUPLE),
            Field("random", U8, (6,), attribute="_random", form=GENERATOR),
        ),
    ),
    "lvq": Section(
        "lvq",
        1,
        "Learning vector quantisation.",
        (
            _FEATURES,
            _CLASSES,
            Field("prototypes", F8, ("count", "features")),
            Field(
                "prototype_classes",
                I8,
                ("count",),
                attribute="_members",
                low=0,
                below="classes",
                form=Form(_owners, _members),
            ),
            Field("omegas", F8, ("metrics", *_SQUARE), attribute="_omegas"),
        ),
        _lvq_problem,
    ),
}

METRICS = {
    "oasis": Section("oasis", 1, "OASIS.", (_FEATURES, Field("matrix", F8, _SQUARE, "", "W"))),
    "lego": Section("lego", 1, "LEGO.", (_FEATURES, Field("matrix", F8, _SQUARE, "", "A"))),
    "pola": Section(
        "pola",
        1,
        "POLA.",
        (_FEATURES, Field("matrix", F8, _SQUARE, "", "A"), Field("threshold", F8, (), "", "b", 0)),
    ),
}

WRAPPER = Section(
    "wrapper",
    1,
    "The drift wrapper and its detector. A replacement on trial is in `classifier/background`.",
    (
        _FEATURES,
        _CLASSES,
        Field("losses", F8, ("losses",), "nats", "_losses", form=LIST),
        Field("hits", BOOL, ("hits",), attribute="_hits", form=LIST),
        Field("background_hits", BOOL, ("trials",), attribute="_background_hits", form=LIST),
        Field("background_age", I8, (), "labels", "_background_age", low=0),
        Field("latest_errors", BOOL, ("latest",), attribute="_rise._latest", form=LIST),
        Field("earlier_errors", BOOL, ("earlier",), attribute="_rise._leaving", form=LIST),
        Field("error_spans", I8, attribute="_rise._spans", low=0),
        Field("error_mean", F8, attribute="_rise._mean", low=0, high=1),
        Field("error_variance", F8, attribute="_rise._variance", low=0),
        Field("upper_sum", F8, attribute="detector.upper_sum"),
        Field("lower_sum", F8, attribute="detector.lower_sum"),
        Field("reference_losses", F8, ("reference",), "nats", "detector._recent"),
        Field("fixed_reference", F8, (2,), "nats", "detector._frozen", optional=True, form=TUPLE),
    ),
)

TEACHING = Section(
    "teaching",
    1,
    "The labels given so far. The Nth of `example_classes` belongs to `examples/N`.",
    (
        Field("reference_thresholds", F8, (2,), "noise units", low=1e-3, form=TUPLE),
        Field("example_classes", TEXT, ("classes",), attribute="examples.classes"),
        Field("turn", I8, attribute="examples.turn", low=0),
        Field("random", U8, (6,), attribute="examples.random", form=GENERATOR),
        Field("owed_steps", I8, low=0),
        Field("touches", I8, low=0),
        Field("misses", I8, low=0),
        Field("run_label", TEXT),
        Field("run_start", F8, (), "s"),
        Field("run_end", F8, (), "s"),
        Field("run_missed", BOOL),
        Field("kept_at", F8, (), "s"),
    ),
)

FREE_SCORES = Section(
    "free_scores",
    1,
    "The peaks of the contact score in motion that was labelled `free`.",
    (
        Field("peaks", F8, (BLOCKS,), "noise units", low=0),
        Field("count", I8, low=0),
        Field("peak", F8, (), "noise units", low=0),
        Field("block_start", F8, (), "s"),
        Field("ceiling", F8, (), "noise units", low=0),
    ),
)

EXAMPLES = Section(
    "examples",
    1,
    "The kept examples of one class.",
    (
        Field("rows", F4, ("count", "inputs")),
        Field("seen", I8, low="count"),
        Field("untaught", I8, low=-1, below="count"),
    ),
    lambda v: "" if 0 < len(v["rows"]) <= PER_CLASS else "it has no rows, or too many",
)

CALIBRATION = Section(
    "calibration",
    1,
    "Temperature scaling.",
    (Field("temperature", F8, low=1e-3), Field("curvature", F8, attribute="_curvature", low=0)),
)

MARKOV = Section(
    "markov",
    1,
    "The Markov filter.",
    (
        Field("classes", TEXT, ("classes",), attribute="_classes"),
        Field("transitions", F8, ("classes", "classes"), "samples", "_counts", low=0),
        Field("belief", F8, ("classes",), attribute="_belief", low=0, optional=True),
    ),
    lambda v: "" if "belief" not in v or v["belief"].any() else "no class is believed",
)

CODEBOOK = Section(
    "neural_gas",
    1,
    "The codebook of familiar motion.",
    (
        Field("features", I8, attribute="n_features", low="embedding", high="embedding"),
        Field("prototypes", F8, ("count", "features")),
        Field("edge_ages", I4, ("codebook", "codebook"), "wins", low=-1),
        Field(
            "threshold",
            F8,
            low=0,
            optional=True,
            form=Form(lambda value: None if value == inf else value, float),
        ),
        Field("errors", F8, ("errors",), attribute="_errors", low=0),
        Field("errors_seen", I8, attribute="_errors_seen", low=0),
        Field("steps", I8, attribute="_steps", low=0),
    ),
    lambda v: "" if len(v["prototypes"]) <= len(v["edge_ages"]) else "it has too many prototypes",
)
