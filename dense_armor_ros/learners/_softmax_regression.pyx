# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of softmax_regression.py."""

from libc.math cimport sqrt

from dense_armor_ros.learners._loops cimport check, doubles, labelled, scratch, softmax


cdef bytearray probabilities(const double[:, ::1] weights, const double[::1] x):
    cdef Py_ssize_t row, i, bias = x.shape[0]
    cdef double score
    check(weights.shape[0] > 0 and weights.shape[1] == bias + 1)
    room = scratch(weights.shape[0])
    cdef double* scores = doubles(room)
    for row in range(weights.shape[0]):
        score = 0.0
        for i in range(bias):
            score += weights[row, i] * x[i]
        scores[row] = score + weights[row, bias]
    softmax(scores, weights.shape[0])
    return room


def predict(
    dict labels not None, const double[:, ::1] weights not None, const double[::1] x not None
):
    check(len(labels) == weights.shape[0])
    room = probabilities(weights, x)
    return labelled(labels, doubles(room))


def descend(
    double[:, ::1] weights not None,
    double[:, ::1] squares,
    const double[::1] x not None,
    Py_ssize_t target,
    double eta,
    double l2,
    double eps,
):
    cdef Py_ssize_t row, i, bias = x.shape[0]
    cdef double gradient
    cdef bint adaptive = squares is not None
    check(0 <= target < weights.shape[0])
    check(not adaptive or (squares.shape[0] == weights.shape[0] and squares.shape[1] == bias + 1))
    room = probabilities(weights, x)
    cdef double* errors = doubles(room)
    errors[target] -= 1.0
    for row in range(weights.shape[0]):
        for i in range(bias + 1):
            gradient = errors[row] * (x[i] if i < bias else 1.0) + l2 * weights[row, i]
            if adaptive:
                squares[row, i] += gradient * gradient
                gradient /= sqrt(squares[row, i]) + eps
            weights[row, i] -= eta * gradient
