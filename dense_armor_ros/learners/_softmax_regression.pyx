# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of softmax_regression.py. Taking memoryviews would cost more than the sums."""

from libc.math cimport sqrt

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.learners._loops cimport as_doubles, check, labelled, scratch, softmax


cdef bytearray probabilities(
    const double* weights, const double* x, Py_ssize_t classes, Py_ssize_t size
):
    cdef Py_ssize_t row, i
    cdef double score
    room = scratch(classes)
    cdef double* scores = as_doubles(room)
    for row in range(classes):
        score = 0.0
        for i in range(size):
            score += weights[i] * x[i]
        scores[row] = score + weights[size]
        weights += size + 1
    softmax(scores, classes)
    return room


def predict(dict labels not None, weights, x):
    cdef Py_ssize_t classes = len(labels), size = len(x)
    check(classes > 0)
    room = probabilities(
        const_doubles(weights, classes * (size + 1)), const_doubles(x, size), classes, size
    )
    return labelled(labels, as_doubles(room))


def descend(weights, squares, x, Py_ssize_t target, double eta, double l2, double eps):
    cdef Py_ssize_t row, i, at, classes = len(weights), size = len(x)
    cdef double gradient
    check(0 <= target < classes)
    cdef const double* features = const_doubles(x, size)
    cdef double* weight = doubles(weights, classes * (size + 1))
    cdef double* square = NULL
    if squares is not None:
        square = doubles(squares, classes * (size + 1))
    room = probabilities(weight, features, classes, size)
    cdef double* errors = as_doubles(room)
    errors[target] -= 1.0
    for row in range(classes):
        for i in range(size + 1):
            at = row * (size + 1) + i
            gradient = errors[row] * (features[i] if i < size else 1.0) + l2 * weight[at]
            if square != NULL:
                square[at] += gradient * gradient
                gradient /= sqrt(square[at]) + eps
            weight[at] -= eta * gradient
