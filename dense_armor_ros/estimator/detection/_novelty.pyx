# cython: cdivision=True
from libc.math cimport cos, sin

from dense_armor_ros._buffers cimport columns, const_doubles, doubles, empty
from dense_armor_ros.estimator.signals._filters cimport *

from . import novelty

cdef double SECONDS_PER_SPEED = novelty._SECONDS_PER_SPEED


def embed(table):
    cdef Py_ssize_t j, n = columns(table)
    point = empty(3 * n)
    cdef double* out = doubles(point, 3 * n)
    cdef const double* rows = const_doubles(table, max(len(table), MOTION_ROWS) * n)
    for j in range(n):
        out[j], out[n + j] = cos(rows[POSITION * n + j]), sin(rows[POSITION * n + j])
        out[2 * n + j] = SECONDS_PER_SPEED * rows[VELOCITY * n + j]
    return point
