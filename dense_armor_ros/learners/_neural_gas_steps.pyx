# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of neural_gas_steps.py."""

from libc.math cimport INFINITY, exp, sqrt
from libc.stdint cimport int32_t

from dense_armor_ros._buffers cimport const_doubles, doubles
from dense_armor_ros.learners._loops cimport as_doubles, as_indices, check, scratch, sort_rows

cdef int32_t NO_EDGE = -1
# Up to here, comparing all pairs beats a sort, whose branches are mispredicted.
cdef Py_ssize_t FEW = 64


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


cdef inline int rank_rows(Py_ssize_t* ranked, Py_ssize_t count, const double* keys):
    """Fill `ranked` with the rows in the order of their keys, and equal keys by row."""
    cdef Py_ssize_t row, other, rank
    for row in range(count):
        ranked[row] = row
    if count > FEW:
        return sort_rows(ranked, count, keys)
    for row in range(count):
        rank = 0
        for other in range(row):
            rank += keys[other] <= keys[row]
        for other in range(row + 1, count):
            rank += keys[other] < keys[row]
        ranked[rank] = row
    return 0


def nearest_prototype(prototypes, x):
    cdef Py_ssize_t row, best = 0, count = len(prototypes), size = len(x)
    cdef double squared, least = INFINITY
    check(count > 0)
    cdef const double* points = const_doubles(prototypes, count * size)
    cdef const double* sample = const_doubles(x, size)
    for row in range(count):
        squared = squared_distance(points + row * size, sample, size)
        if squared < least:
            best, least = row, squared
    return best, sqrt(least)


def adapt(
    prototypes, int32_t[:, ::1] edge_ages not None, x, double rate, double reach, double max_age
):
    cdef Py_ssize_t rank, row, i, count = len(prototypes), size = len(x)
    check(0 < count <= edge_ages.shape[0] == edge_ages.shape[1])
    cdef double* points = doubles(prototypes, count * size)
    cdef const double* sample = const_doubles(x, size)
    distance_room, rank_room = scratch(count), scratch(count)
    cdef double* squared = as_doubles(distance_room)
    cdef Py_ssize_t* ranked = as_indices(rank_room)
    for row in range(count):
        squared[row] = squared_distance(points + row * size, sample, size)
    rank_rows(ranked, count, squared)

    cdef double fall = exp(-1.0 / reach)
    for rank in range(count):
        if rank > 40.0 * reach:
            break
        row = ranked[rank]
        for i in range(size):
            points[row * size + i] += rate * (sample[i] - points[row * size + i])
        rate *= fall

    cdef Py_ssize_t winner = ranked[0]
    cdef int32_t age
    for row in range(edge_ages.shape[0] if count > 1 else 0):
        age = edge_ages[winner, row]
        age = 0 if row == ranked[1] else <int32_t>(<long long>age + (age >= 0))
        edge_ages[winner, row] = edge_ages[row, winner] = NO_EDGE if age > max_age else age
    return sqrt(squared[winner])
