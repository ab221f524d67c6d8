"""Each learner's arguments, as parameters under the learner's name."""

from .parameter import Parameter

LEARNERS = (
    Parameter("naive_bayes.alpha", 0.0, "Share of a class's past forgotten per sample.", 0.0, 0.99),
    Parameter("softmax.eta", 0.1, "Learning rate.", 0.0),
    Parameter("knn.n_neighbors", 5, "Neighbours that vote.", 1, 1000),
    Parameter(
        "knn.metric",
        "oasis",
        "Learned distance.",
        choices=("oasis", "lego", "pola", "euclidean"),
        read_only=True,
    ),
)
