"""Each learner's arguments, as parameters under the learner's name."""

from .parameter import Parameter

_MAX_SEED = 2**31 - 1

_NAIVE_BAYES = (
    Parameter("naive_bayes.alpha", 0.0, "Share of a class's past forgotten per sample.", 0.0, 0.99),
    Parameter("naive_bayes.var_smoothing", 0.0, "Added to every variance.", 0.0, 1e6),
    Parameter("naive_bayes.eps", 1e-12, "Smallest variance.", 1e-30, 1e6),
)

_SOFTMAX = (
    Parameter("softmax.eta", 0.1, "Learning rate.", 0.0, 10.0),
    Parameter("softmax.l2", 0.0, "Weight decay.", 0.0, 0.1),
    Parameter("softmax.adaptive", True, "Give each weight its own falling rate (AdaGrad)."),
    Parameter("softmax.eps", 1e-8, "Added to AdaGrad's divisor.", 0.0, 1.0),
)

_KNN = (
    Parameter(
        "knn.metric",
        "oasis",
        "Learned distance.",
        choices=("oasis", "lego", "pola", "euclidean"),
    ),
    Parameter("knn.n_neighbors", 15, "Neighbours that vote.", 1, 1000),
    Parameter("knn.window_size", 1000, "Labelled samples kept.", 1, 100_000, read_only=True),
    Parameter("knn.learn_metric", True, "False leaves the metric as it is."),
    Parameter("knn.update_every", 1, "Train the metric on one sample in this many.", 1, 100_000),
    Parameter(
        "knn.target_samples",
        30,
        "Samples of two classes that the lego metric waits for.",
        1,
        100_000,
    ),
    Parameter("knn.seed", 42, "Seed of the metric's random draws.", 0, _MAX_SEED, read_only=True),
    Parameter("oasis.C", 0.01, "Largest step of the oasis metric.", 0.0, 100.0),
    Parameter("lego.eta", 0.001, "Learning rate of the lego metric.", 1e-9, 100.0),
    Parameter(
        "pola.b_init",
        1.0,
        "First similarity threshold of the pola metric.",
        1.0,
        1e6,
        read_only=True,
    ),
)

_LVQ = (
    Parameter("lvq.prototypes_per_class", 4, "Prototypes of each class.", 1, 256, read_only=True),
    Parameter(
        "lvq.metric",
        "local",
        "Plain distance, one learned metric, or one for each prototype.",
        choices=("euclidean", "global", "local"),
        read_only=True,
    ),
    Parameter("lvq.learning_rate", 0.05, "Learning rate of the prototypes.", 0.0, 0.5),
    Parameter("lvq.metric_rate", 0.002, "Learning rate of the metric.", 0.0, 0.5),
    Parameter(
        "lvq.cooperation",
        0.5,
        "Ranks over which the other prototypes of the right class also move. 0 is none.",
        0.0,
        256.0,
    ),
    Parameter("lvq.sharpness", 1.0, "Higher gives more extreme probabilities.", 0.01, 100.0),
)

_CODEBOOK = (
    Parameter("codebook.n_prototypes", 64, "Familiar motions kept.", 2, 1024, read_only=True),
    Parameter("codebook.max_age", 50, "Wins that an unused edge survives.", 0, 1_000_000),
    Parameter(
        "codebook.seed", 42, "Seed of the codebook command's fit.", 0, _MAX_SEED, read_only=True
    ),
    Parameter("codebook.decay_steps", 2000, "Samples over which rate and reach decay.", 1, 10**7),
    Parameter("codebook.rate_start", 0.5, "First learning rate.", 1e-6, 1.0),
    Parameter("codebook.rate_end", 0.01, "Learning rate after the decay.", 1e-6, 1.0),
    Parameter(
        "codebook.rate_floor", 0.05, "The rate stays above this, to keep learning.", 0.0, 1.0
    ),
    Parameter(
        "codebook.reach_start",
        0.0,
        "First reach: ranks over which prototypes follow a sample. 0 is half of them.",
        0.0,
        1024.0,
    ),
    Parameter("codebook.reach_end", 0.01, "Reach after the decay.", 1e-6, 1024.0),
    Parameter("codebook.reach_floor", 0.5, "The reach stays above this.", 0.0, 1024.0),
    Parameter(
        "codebook.threshold_quantile", 0.99, "Share of recent motion that is familiar.", 0.5, 1.0
    ),
    Parameter(
        "codebook.threshold_window",
        1000,
        "Samples that count as recent motion.",
        25,
        10_000,
        read_only=True,
    ),
)

_CALIBRATION = (
    Parameter("calibration.rho", 20.0, "Higher starts calibrating more slowly.", 1e-3, 1e9),
    Parameter("calibration.memory", 10000.0, "Labels that calibration remembers.", 1.0, 1e9),
    Parameter("calibration.clip", 1e-4, "Smaller probabilities count as this.", 1e-300, 0.01),
)

_MARKOV = (
    Parameter(
        "markov.initial_duration", 20.0, "Samples that a state lasts, until learned.", 2.0, 1e6
    ),
    Parameter("markov.prior_weight", 50.0, "Samples that this guess is worth.", 1e-3, 1e9),
    Parameter("markov.memory", 2000.0, "Samples over which durations are learned.", 1.0, 1e9),
    Parameter("markov.floor", 1e-4, "Smallest probability that is believed.", 1e-12, 0.1),
)

_DRIFT = (
    Parameter(
        "drift.window", 50, "Labels over which the old and new classifier are compared.", 1, 2000
    ),
    Parameter(
        "drift.smooth_window",
        50,
        "Labels over which the loss is averaged. A burst of errors this long is overlooked.",
        1,
        1000,
    ),
    Parameter("drift.one_alarm_per_change", True, "False passes on every alarm of the detector."),
    Parameter("drift.min_error_rise", 0.08, "Least rise in the error rate that alarms.", 0.0, 1.0),
    Parameter(
        "drift.reference",
        "adaptive",
        "The loss detector compares with the first losses (fixed) or the latest (adaptive).",
        choices=("adaptive", "fixed"),
    ),
    Parameter("drift.radius", 100, "Times ref_mult, the losses in that reference.", 4, 500),
    Parameter("drift.ref_mult", 10, "Times radius, the losses in that reference.", 1, 20),
    Parameter("drift.k", 0.5, "Loss deviation tolerated, in standard deviations.", 0.0, 1000.0),
    Parameter("drift.h", 20.0, "Summed deviation that alarms, in standard deviations.", 0.0, 1e6),
    Parameter("drift.two_sided", False, "The detector also alarms on a falling loss."),
    Parameter("drift.min_sigma", 0.05, "Floor on the loss's standard deviation.", 0.0, 100.0),
    Parameter("drift.eps", 1e-9, "A reference with a smaller deviation is not used.", 1e-30, 1.0),
    Parameter("drift.reset_on_alarm", False, "Take a new reference after each detector alarm."),
)

LEARNERS = (*_NAIVE_BAYES, *_SOFTMAX, *_KNN, *_LVQ, *_CODEBOOK, *_CALIBRATION, *_MARKOV, *_DRIFT)
