# cython: cdivision=True
from libc.math cimport exp

from dense_armor_ros._buffers cimport const_doubles
from dense_armor_ros.estimator.signals._filters cimport *

from . import uncertainty

cdef double[2] SLACK = uncertainty._SLACK
cdef double[2] GROWTH = uncertainty._GROWTH
cdef double[2] TELLING_RANGE = uncertainty._TELLING_RANGE


def error_beyond_range(data, table):
    cdef Py_ssize_t j, n = len(data.lowest)
    cdef const double* rows = const_doubles(table, MOTION_ROWS * n)
    cdef const double* lowest = const_doubles(data.lowest, n)
    cdef const double* highest = const_doubles(data.highest, n)
    cdef const double* fastest = const_doubles(data.fastest, n)
    cdef double position, error = 0.0
    for j in range(n):
        position = rows[POSITION * n + j]
        error += _error(0, max(position - highest[j], lowest[j] - position), highest[j] - lowest[j])
        error += _error(1, rows[SPEED * n + j] - fastest[j], fastest[j])
    return error


cdef double _error(int kind, double beyond, double seen):
    if beyond <= SLACK[kind]:
        return 0.0
    return (beyond - SLACK[kind]) * GROWTH[kind] * exp(-max(seen, 0.0) / TELLING_RANGE[kind])
