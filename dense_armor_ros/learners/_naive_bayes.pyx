# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of naive_bayes.py."""

from libc.math cimport log

from dense_armor_ros.learners._loops cimport as_doubles, check, labelled, scratch, softmax


def posterior(
    dict labels not None,
    list counts not None,
    const double[:, ::1] means not None,
    const double[:, ::1] spreads not None,
    const double[::1] x not None,
    double smoothing,
    double floor,
):
    cdef Py_ssize_t row, i, classes = len(labels)
    cdef double cost, gap, variance
    cdef tuple seen = tuple(counts)
    check(0 < classes == len(seen) == means.shape[0] == spreads.shape[0])
    check(x.shape[0] == means.shape[1] == spreads.shape[1])
    room = scratch(classes)
    cdef double* scores = as_doubles(room)
    for row in range(classes):
        cost = 0.0
        for i in range(x.shape[0]):
            gap, variance = means[row, i] - x[i], max(spreads[row, i] + smoothing, floor)
            cost += gap * gap / variance + log(variance)
        scores[row] = log(seen[row]) - 0.5 * cost
    softmax(scores, classes)
    return labelled(labels, scores)


def update_moments(
    double[:, ::1] means not None,
    double[:, ::1] squares not None,
    double[:, ::1] spreads not None,
    const double[::1] x not None,
    Py_ssize_t row,
    double count,
    double kept,
):
    cdef Py_ssize_t i
    cdef double delta
    check(0 <= row < means.shape[0] == squares.shape[0] == spreads.shape[0])
    check(x.shape[0] == means.shape[1] == squares.shape[1] == spreads.shape[1])
    for i in range(x.shape[0]):
        delta = x[i] - means[row, i]
        means[row, i] += delta / count
        squares[row, i] = kept * squares[row, i] + delta * (x[i] - means[row, i])
        spreads[row, i] = squares[row, i] / count
