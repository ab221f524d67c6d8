# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernel of markov_filter.py."""

from dense_armor_ros.learners._loops cimport as_doubles, check, scratch


def forward(
    double[::1] belief not None,
    double[:, ::1] counts not None,
    list evidence not None,
    double staying,
    double leaving,
    double memory,
    bint learn,
):
    cdef Py_ssize_t i, j, size = belief.shape[0]
    cdef double row, total = 0.0
    cdef tuple likelihoods = tuple(evidence)
    check(size == len(likelihoods) == counts.shape[0] == counts.shape[1])
    room = scratch(size * size)
    cdef double* moves = as_doubles(room)
    for i in range(size):
        row = 0.0
        for j in range(size):
            moves[i * size + j] = counts[i, j] + (staying if i == j else leaving)
            row += moves[i * size + j]
        for j in range(size):
            moves[i * size + j] = moves[i * size + j] / row * <double>likelihoods[j] * belief[i]
            total += moves[i * size + j]
    for j in range(size):
        belief[j] = 0.0
        for i in range(size):
            belief[j] += moves[i * size + j] / total
            if learn:
                counts[i, j] = counts[i, j] * (1.0 - 1.0 / memory) + moves[i * size + j] / total
