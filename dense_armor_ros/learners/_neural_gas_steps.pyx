# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of neural_gas_steps.py."""

from libc.math cimport INFINITY, exp, sqrt
from libc.stdint cimport int32_t

from dense_armor_ros.learners._loops cimport check, doubles, indices, scratch, sort_rows

cdef int32_t NO_EDGE = -1


cdef inline double squared_distance(const double* a, const double* b, Py_ssize_t size):
    # Two sums, so that an addition need not wait for the one before it.
    cdef Py_ssize_t i
    cdef double even = 0.0, odd = 0.0
    for i in range(0, size - 1, 2):
        even += (a[i] - b[i]) * (a[i] - b[i])
        odd += (a[i + 1] - b[i + 1]) * (a[i + 1] - b[i + 1])
    if size & 1:
        even += (a[size - 1] - b[size - 1]) * (a[size - 1] - b[size - 1])
    return even + odd


def nearest_prototype(const double[:, ::1] prototypes not None, const double[::1] x not None):
    cdef Py_ssize_t row, best = 0
    cdef double squared, least = INFINITY
    check(prototypes.shape[0] > 0 and prototypes.shape[1] == x.shape[0])
    for row in range(prototypes.shape[0]):
        squared = squared_distance(&prototypes[row, 0], &x[0], x.shape[0])
        if squared < least:
            best, least = row, squared
    return best, sqrt(least)


def adapt(
    double[:, ::1] prototypes not None,
    int32_t[:, ::1] edge_ages not None,
    const double[::1] x not None,
    double rate,
    double reach,
    double max_age,
):
    cdef Py_ssize_t rank, row, i, count = prototypes.shape[0], size = x.shape[0]
    check(0 < count <= edge_ages.shape[0] == edge_ages.shape[1] and prototypes.shape[1] == size)
    distance_room, rank_room = scratch(count), scratch(count)
    cdef double* squared = doubles(distance_room)
    cdef Py_ssize_t* ranked = indices(rank_room)
    for row in range(count):
        squared[row], ranked[row] = squared_distance(&prototypes[row, 0], &x[0], size), row
    sort_rows(ranked, count, squared)

    cdef double fall = exp(-1.0 / reach)
    for rank in range(count):
        if rank > 40.0 * reach:
            break
        row = ranked[rank]
        for i in range(size):
            prototypes[row, i] += rate * (x[i] - prototypes[row, i])
        rate *= fall

    cdef Py_ssize_t winner = ranked[0]
    cdef int32_t age
    for row in range(edge_ages.shape[0] if count > 1 else 0):
        age = edge_ages[winner, row]
        age = 0 if row == ranked[1] else <int32_t>(<long long>age + (age >= 0))
        edge_ages[winner, row] = edge_ages[row, winner] = NO_EDGE if age > max_age else age
    return sqrt(squared[winner])
